#include "client/cli/importing/file_rows.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/text.h"
#include "client/cli/importing/json_reader.h"

namespace inkwell::cli {
namespace {

constexpr size_t kStartSize = 1 << 20;

bool IsJson(std::string_view start, const ImportOptions& options) {
  if (!options.from.empty()) return options.from == "json";
  const auto ends_with = [&](auto... endings) {
    return (absl::EndsWithIgnoreCase(options.path, endings) || ...);
  };
  return ends_with(".json", ".jsonl", ".ndjson") ||
         (!ends_with(".csv", ".tsv") && absl::StripLeadingAsciiWhitespace(start).starts_with('{'));
}

bool IsEmpty(const Field& field) { return Trimmed(field.text).empty(); }

// As a spreadsheet has it: a label, and then sums under some of the columns.
bool IsRowOfTotals(std::span<const Field> fields) {
  constexpr std::string_view kLabels[] = {"total", "totals", "subtotal", "grand total", "sum"};
  const auto first = std::ranges::find_if_not(fields, IsEmpty);
  const auto is_label = [text = absl::StripSuffix(first->text, ":")](std::string_view label) {
    return text.size() == label.size() && absl::EqualsIgnoreCase(text, label);
  };
  return std::ranges::any_of(kLabels, is_label) && std::ranges::any_of(fields, IsEmpty);
}

}  // namespace

absl::StatusOr<std::string> FileRows::StartOf(TextInput& input) {
  while (!input.ended() && input.window().size() < kStartSize) ABSL_RETURN_IF_ERROR(input.Extend());
  const std::string_view start = input.window();
  return std::string(input.ended() ? start : start.substr(0, start.find_last_of("\r\n") + 1));
}

absl::StatusOr<FileRows> FileRows::Of(TextInput& input, std::span<const TargetColumn> columns,
                                      const ImportOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::string start, StartOf(input));
  if (start.starts_with("PK\3\4") || start.starts_with("\x1f\x8b")) {
    return kBadInput("the input is compressed, or a workbook; unpack it, or save it as CSV");
  }
  if (start.substr(0, start.find('\n')).contains('\0')) return kBadInput("line 1: ", kNotUtf8);
  FileRows rows;
  rows.totals_ = options.totals;
  if (!IsJson(start, options)) {
    ABSL_ASSIGN_OR_RETURN(rows.header_, CsvHeader::Find(start, columns, options));
  }
  return rows;
}

void FileRows::Start(TextInput& input) {
  if (!header_) {
    reader_ = std::make_unique<JsonLinesReader>(input);
    return;
  }
  reader_ = std::make_unique<CsvReader>(input, header_->dialect);
  record_.names.assign(header_->names.begin(), header_->names.end());
}

absl::StatusOr<const Record*> FileRows::Next() {
  while (true) {
    absl::StatusOr<bool> found = reader_->Next(record_);
    if (found.ok() && !*found) return nullptr;
    if (found.ok() && header_) found = IsRow();
    if (!found.ok()) return WithContext(found.status(), absl::StrCat("line ", record_.line));
    if (*found) return &record_;
  }
}

absl::StatusOr<bool> FileRows::IsRow() {
  std::vector<Field>& fields = record_.fields;
  const std::vector<std::string>& names = header_->names;
  if (record_.line <= header_->line) return false;
  if (!header_->dialect.verbatim) {
    // Files that were joined repeat their header, and those of MS-DOS end with Ctrl-Z.
    const auto is_name = [](const Field& field, std::string_view name) {
      return field.text == name;
    };
    if (std::ranges::all_of(fields, IsEmpty) || (fields.size() == 1 && fields[0].text == "\x1a") ||
        (names.size() > 1 && std::ranges::equal(fields, names, is_name))) {
      return false;
    }
    if (totals_ != "keep" && IsRowOfTotals(fields)) {
      if (totals_ == "skip") return false;
      return kBadInput("this looks like a row of totals; give --totals skip or --totals keep");
    }
  }
  while (fields.size() > names.size() && fields.back().text.empty()) fields.pop_back();
  while (fields.size() < names.size() && names[fields.size()].empty()) fields.emplace_back();
  if (fields.size() == names.size()) return true;
  return kBadInput(
      "the row has ", fields.size(), fields.size() == 1 ? " field" : " fields", " and the header ",
      names.size(), "; it starts with '", Excerpt(fields[0].text, 40), "'",
      fields.size() > names.size() ? ". A value that holds the delimiter needs quotes" : "");
}

}  // namespace inkwell::cli
