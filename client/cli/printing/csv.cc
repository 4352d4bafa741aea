#include "client/cli/printing/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <iostream>

#include "base/error.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

bool SpellsNumber(std::string_view text) {
  const char first = absl::ascii_tolower(text.front());
  if (absl::ascii_isalpha(first) && first != 'i' && first != 'n') return false;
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
  const auto is_special = [](unsigned char c) {
    return c < ' ' || c == '"' || c == ',' || c == ';' || c == '|';
  };
  return text.empty() || std::ranges::any_of(text, is_special) || text.front() == ' ' ||
         text.back() == ' ' || text.starts_with("x'") || text.starts_with("\\x") ||
         SpellsNumber(text);
}

class CsvLine {
 public:
  explicit CsvLine(bool verbatim) : verbatim_(verbatim) {}

  void AddText(std::string_view text) {
    const bool defused = !verbatim_ && IsFormula(text);
    formulas_ += defused ? 1 : 0;
    if (defused || NeedsQuotes(text)) {
      absl::StrAppend(&line_, defused ? "\"'" : "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}),
                      "\",");
    } else {
      line_.append(text).push_back(',');
    }
  }

  void Add(const v1::Value& value) {
    if (value.has_text()) return AddText(value.text());
    if (value.has_malformed_text()) return AddText(value.malformed_text());
    if (value.has_integer()) {
      absl::StrAppend(&line_, value.integer());
    } else if (value.has_decimal()) {
      line_ += value.decimal();
    } else if (!value.has_null() && value.kind_case() != v1::Value::KIND_NOT_SET) {
      line_ += ValueText(value);
    }
    line_ += ',';
  }

  absl::Status Print() {
    if (!line_.empty()) line_.back() = '\n';
    absl::Status written = WriteLines(line_);
    line_.clear();
    return written;
  }

  size_t formulas() const { return formulas_; }

 private:
  const bool verbatim_;
  std::string line_;
  size_t formulas_ = 0;
};

}  // namespace

absl::Status PrintCsv(const Columns& columns, RowSource next, bool verbatim) {
  CsvLine line(verbatim);
  for (const v1::Column& column : columns) line.AddText(column.name());
  ABSL_RETURN_IF_ERROR(line.Print());
  while (const v1::Row* row = next()) {
    for (const v1::Value& value : row->values()) line.Add(value);
    ABSL_RETURN_IF_ERROR(line.Print());
  }
  if (line.formulas() > 0) {
    std::cerr << "inkwell: " << line.formulas() << (line.formulas() == 1 ? " value" : " values")
              << " that a spreadsheet would run as a formula now start with an apostrophe; "
                 "--verbatim leaves text as it is\n";
  }
  return absl::OkStatus();
}

}  // namespace inkwell::cli
