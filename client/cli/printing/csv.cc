#include "client/cli/printing/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/charset.h>

#include <algorithm>
#include <charconv>
#include <iostream>

#include "base/byte_buffer.h"
#include "base/error.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

bool SpellsNumber(std::string_view text) {
  static constexpr absl::CharSet kFirst("0123456789-.iInN");  // Also of "inf" and "nan".
  if (text.empty() || !kFirst.contains(text.front())) return false;
  double ignored = 0;
  return std::from_chars(text.begin(), text.end(), ignored).ptr == text.end();
}

bool IsFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = absl::StripLeadingAsciiWhitespace(text);
  if (text.starts_with('-')) return !SpellsNumber(text) || !absl::ascii_isdigit(text.back());
  return text.starts_with('=') || text.starts_with('+') || text.starts_with('@');
}

// A spreadsheet may also split a field at a semicolon or a tab.
bool NeedsQuotes(std::string_view text) {
  static constexpr absl::CharSet kSpecial = absl::CharSet::Range(0, 0x1F) | absl::CharSet("\",;|");
  return text.empty() || std::ranges::any_of(text, [](char c) { return kSpecial.contains(c); }) ||
         text.front() == ' ' || text.back() == ' ' || text.starts_with("x'") ||
         text.starts_with("\\x") || SpellsNumber(text);
}

class CsvLines {
 public:
  explicit CsvLines(bool verbatim) : verbatim_(verbatim) {}

  void Add(const Columns& columns) {
    for (const v1::Column& column : columns) AddText(column.name());
    EndLine();
  }

  void Add(const v1::Row& row) {
    for (const v1::Value& value : row.values()) AddValue(value);
    EndLine();
  }

  [[gnu::flatten]] void Add(const PackedReader& page) {
    for (int row = 0; row < page.count(); ++row) {
      for (const PackedReader::Column& column : page.columns()) AddElement(column, row);
      EndLine();
    }
  }

  // Prints the lines so far, and forgets them.
  absl::Status Print() {
    absl::Status written = WriteLines(lines_.view());
    lines_.Clear();
    return written;
  }

  size_t formulas() const { return formulas_; }

 private:
  // Each field ends in a comma, until EndLine.
  void AddPlain(std::string_view field) {
    lines_.Append(field);
    lines_.Append(',');
  }
  void EndLine() {
    if (lines_.size() > 0) lines_.data()[lines_.size() - 1] = '\n';
  }

  void AddInteger(int64_t integer) {
    constexpr size_t kLongest = 20;
    char* const start = lines_.Room(kLongest);
    lines_.EndAt(std::to_chars(start, start + kLongest, integer).ptr);
    lines_.Append(',');
  }

  void AddText(std::string_view text) {
    const bool defused = !verbatim_ && IsFormula(text);
    formulas_ += defused ? 1 : 0;
    if (!defused && !NeedsQuotes(text)) return AddPlain(text);
    lines_.Append(defused ? "\"'" : "\"");
    for (size_t quote = 0; (quote = text.find('"')) != text.npos; text.remove_prefix(quote + 1)) {
      lines_.Append(text.substr(0, quote));
      lines_.Append("\"\"");
    }
    lines_.Append(text);
    lines_.Append("\",");
  }

  [[gnu::noinline]] void AddValue(const v1::Value& value) {
    if (value.has_text()) return AddText(value.text());
    if (value.has_malformed_text()) return AddText(value.malformed_text());
    const bool null = value.has_null() || value.kind_case() == v1::Value::KIND_NOT_SET;
    AddPlain(null ? "" : ValueText(value));
  }

  // As AddValue, but most values need no v1::Value.
  void AddElement(const PackedReader::Column& column, int row) {
    if (column.IsNull(row)) return AddPlain("");
    switch (column.form) {
      case v1::PackedColumn::FORM_INTEGER:
        return AddInteger(column.BitsAt(row));
      case v1::PackedColumn::FORM_TEXT:
        return AddText(column.BytesAt(row));
      case v1::PackedColumn::FORM_REAL:
      case v1::PackedColumn::FORM_BLOB:
      case v1::PackedColumn::FORM_MIXED:
        column.Read(row, scratch_);
        return AddValue(scratch_);
      default:
        return AddPlain(column.BytesAt(row));
    }
  }

  const bool verbatim_;
  ByteBuffer lines_;
  v1::Value scratch_;
  size_t formulas_ = 0;
};

}  // namespace

absl::Status PrintCsv(const Columns& columns, RowSource next, PageSource next_page, bool verbatim) {
  CsvLines lines(verbatim);
  lines.Add(columns);
  while (true) {
    ABSL_RETURN_IF_ERROR(lines.Print());
    if (const PackedReader* page = next_page()) {
      lines.Add(*page);
    } else if (const v1::Row* row = next()) {
      lines.Add(*row);
    } else {
      break;
    }
  }
  if (lines.formulas() > 0) {
    std::cerr << "inkwell: " << Counted(lines.formulas(), "value")
              << " that a spreadsheet would run as a formula now start with an apostrophe; "
                 "--verbatim leaves text as it is\n";
  }
  return absl::OkStatus();
}

}  // namespace inkwell::cli
