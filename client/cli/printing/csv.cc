#include "client/cli/printing/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/charset.h>

#include <algorithm>
#include <charconv>
#include <iostream>
#include <span>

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

// For a field whose value has `size` bytes: twice as many for quotes or hex, or those of a number.
size_t MostRoomFor(size_t size) { return 2 * size + 32; }

// Each of these puts a field and a comma at `out`, and gives their end.
char* PutPlain(char* out, std::string_view field) { return PutNumber(PutBytes(out, field), ','); }

char* PutInteger(char* out, int64_t integer) {
  return PutNumber(std::to_chars(out, out + MostRoomFor(0), integer).ptr, ',');
}

[[gnu::noinline]] char* PutQuoted(char* out, std::string_view text, bool defused) {
  out = PutBytes(out, defused ? "\"'" : "\"");
  for (size_t quote = 0; (quote = text.find('"')) != text.npos; text.remove_prefix(quote + 1)) {
    out = PutBytes(PutBytes(out, text.substr(0, quote)), "\"\"");
  }
  return PutPlain(PutBytes(out, text), "\"");
}

class CsvLines {
 public:
  explicit CsvLines(bool verbatim) : verbatim_(verbatim) {}

  void Add(const Columns& columns) {
    for (const v1::Column& column : columns) {
      lines_.EndAt(PutText(lines_.Room(MostRoomFor(column.name().size())), column.name()));
    }
    EndLine();
  }

  void Add(const v1::Row& row) {
    for (const v1::Value& value : row.values()) {
      lines_.EndAt(PutValue(lines_.Room(MostRoomFor(value.ByteSizeLong())), value));
    }
    EndLine();
  }

  [[gnu::flatten]] void Add(const PackedReader& page) {
    const std::span columns = page.columns();
    if (columns.empty()) return;
    size_t room = 0;
    for (const auto& column : columns)
      room += 2 * column.data.size() + page.count() * MostRoomFor(0);
    char* out = lines_.Room(room);
    for (int row = 0, count = page.count(); row < count; ++row) {
      for (const PackedReader::Column& column : columns) out = PutElement(out, column, row);
      out[-1] = '\n';
    }
    lines_.EndAt(out);
  }

  // Prints the lines so far, and forgets them.
  absl::Status Print() {
    absl::Status written = WriteLines(lines_.view());
    lines_.Clear();
    return written;
  }

  size_t formulas() const { return formulas_; }

 private:
  void EndLine() {
    if (lines_.size() > 0) lines_.data()[lines_.size() - 1] = '\n';
  }

  char* PutText(char* out, std::string_view text) {
    const bool defused = !verbatim_ && IsFormula(text);
    if (defused) ++formulas_;
    return defused || NeedsQuotes(text) ? PutQuoted(out, text, defused) : PutPlain(out, text);
  }

  [[gnu::noinline]] char* PutValue(char* out, const v1::Value& value) {
    if (value.has_text()) return PutText(out, value.text());
    if (value.has_malformed_text()) return PutText(out, value.malformed_text());
    const bool null = value.has_null() || value.kind_case() == v1::Value::KIND_NOT_SET;
    return PutPlain(out, null ? "" : ValueText(value));
  }

  // As PutValue, but most elements need no v1::Value.
  char* PutElement(char* out, const PackedReader::Column& column, int row) {
    if (column.IsNull(row)) return PutPlain(out, "");
    if (column.form == v1::PackedColumn::FORM_INTEGER) return PutInteger(out, column.BitsAt(row));
    if (column.form == v1::PackedColumn::FORM_TEXT) return PutText(out, column.BytesAt(row));
    if (column.form != v1::PackedColumn::FORM_REAL && column.form != v1::PackedColumn::FORM_BLOB &&
        column.form != v1::PackedColumn::FORM_MIXED) {
      return PutPlain(out, column.BytesAt(row));
    }
    column.Read(row, scratch_);
    return PutValue(out, scratch_);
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
