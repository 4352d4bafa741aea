#include "client/cli/importing/csv_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/text.h"

namespace inkwell::cli {

CsvReader::CsvReader(TextInput& input, Dialect dialect) : input_(input), dialect_(dialect) {
  for (const unsigned char c : {dialect.delimiter, '\n', '\r'}) ends_field_[c] = true;
}

absl::StatusOr<bool> CsvReader::Next(Record& record) {
  record.line = line_;
  while (true) {
    const std::string_view text = input_.window();
    if (text.empty() && input_.ended()) return false;
    ABSL_ASSIGN_OR_RETURN(const size_t size, Split(text, record));
    if (size == 0) {
      ABSL_RETURN_IF_ERROR(input_.Extend());
      continue;
    }
    if (!IsUtf8(text.substr(0, size))) return kBadInput(kNotUtf8);
    input_.Consume(size);
    line_ += 1 + breaks_in_quotes_;
    return true;
  }
}

absl::StatusOr<size_t> CsvReader::Split(std::string_view text, Record& record) {
  record.fields.clear();
  if (!rewritten_.empty()) rewritten_.clear();
  breaks_in_quotes_ = 0;
  for (size_t at = 0;; ++at) {
    size_t start = at;
    while (start < text.size() && text[start] == ' ' && !dialect_.verbatim) ++start;
    if (start < text.size() && text[start] == '"') {
      ABSL_ASSIGN_OR_RETURN(at, TakeQuoted(text, start, record));
    } else {
      while (at < text.size() && !ends_field_[static_cast<unsigned char>(text[at])]) ++at;
      const std::string_view field(text.data() + start, at - start);
      record.fields.push_back({dialect_.verbatim ? field : absl::StripAsciiWhitespace(field)});
    }
    if (at < text.size() && text[at] == dialect_.delimiter) continue;
    if (at + 1 >= text.size() && !input_.ended()) return 0;  // A CR may have its LF to come.
    const std::string_view line_end = text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1);
    if (record.line == 1 && !line_end.empty()) line_end_ = line_end;
    if (breaks_in_quotes_ > 0) UnifyLineBreaks(record);
    return at + line_end.size();
  }
}

// Gives the place of what ends the field.
absl::StatusOr<size_t> CsvReader::TakeQuoted(std::string_view text, size_t start, Record& record) {
  size_t close = text.find('"', start + 1);
  bool has_quotes = false;
  for (; close != text.npos && text.substr(close + 1).starts_with('"'); has_quotes = true) {
    close = text.find('"', close + 2);
  }
  if (close == text.npos) {
    if (!input_.ended()) return text.size();
    return kBadInput("a quote in field ", record.fields.size() + 1, " is never closed");
  }
  std::string_view field = text.substr(start + 1, close - start - 1);
  for (size_t i = 0; i < field.size(); ++i) {
    breaks_in_quotes_ += field[i] == '\n' || (field[i] == '\r' && text[start + i + 2] != '\n');
  }
  if (has_quotes) field = rewritten_.emplace_back(absl::StrReplaceAll(field, {{"\"\"", "\""}}));
  record.fields.push_back({field, dialect_.verbatim ? Field::Form::kString : Field::Form::kQuoted});
  const size_t end = std::min(text.find_first_not_of(' ', close + 1), text.size());
  if (end == text.size() || ends_field_[static_cast<unsigned char>(text[end])]) return end;
  return kBadInput("field ", record.fields.size(), " goes on after its closing quote, in ",
                   Excerpt(text.substr(start, end - start + 1), 60),
                   "; inside quotes, a quote is written twice");
}

// A program that ends lines with CRLF does so inside of quotes too.
void CsvReader::UnifyLineBreaks(Record& record) {
  if (dialect_.verbatim || line_end_ == "\n") return;
  for (Field& field : record.fields) {
    field.text = rewritten_.emplace_back(absl::StrReplaceAll(field.text, {{line_end_, "\n"}}));
  }
}

}  // namespace inkwell::cli
