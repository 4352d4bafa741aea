#include "client/cli/importing/header.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace inkwell::cli {
namespace {

constexpr size_t kSampledRecords = 100;

struct SampledRecord {
  std::vector<std::string> fields;
  int64_t line = 0;
  size_t filled = 0;
};

// Up to the first fault, which may come from the wrong delimiter or from the end of the sample.
std::vector<SampledRecord> Sample(std::string_view start, char delimiter, int skip_lines) {
  TextInput input{std::string(start)};
  CsvReader reader(input, {delimiter});
  std::vector<SampledRecord> sample;
  for (Record record; sample.size() < kSampledRecords && reader.Next(record).value_or(false);) {
    SampledRecord sampled{.line = record.line};
    for (const Field& field : record.fields) {
      sampled.filled += sampled.fields.emplace_back(Trimmed(field.text)).empty() ? 0 : 1;
    }
    if (record.line > skip_lines && sampled.filled > 0) sample.push_back(std::move(sampled));
  }
  return sample;
}

// The number of fields that most records have, and how many have it.
std::pair<size_t, size_t> UsualWidth(std::span<const SampledRecord> sample) {
  absl::flat_hash_map<size_t, size_t> counts;
  std::pair<size_t, size_t> best;
  for (const SampledRecord& record : sample) {
    best = std::max(best, {++counts[record.fields.size()], record.fields.size()});
  }
  return {best.second, best.first};
}

size_t Matches(const SampledRecord& record, std::span<const TargetColumn> columns) {
  return std::ranges::count_if(record.fields, [&](const std::string& name) {
    return !name.empty() && FindColumn(columns, name);
  });
}

// For a new table, a title is what has fewer fields than the rows, or only one that is filled.
size_t HeaderIndex(std::span<const SampledRecord> sample, std::span<const TargetColumn> columns) {
  if (!columns.empty()) {
    const auto matches = [&](const SampledRecord& record) { return Matches(record, columns); };
    return std::ranges::max_element(sample, {}, matches) - sample.begin();
  }
  const size_t width = UsualWidth(sample).first;
  const size_t most_filled = std::ranges::max(sample, {}, &SampledRecord::filled).filled;
  const auto header = std::ranges::find_if(sample, [&](const SampledRecord& record) {
    return record.filled >= std::min<size_t>(most_filled, 2) &&
           (record.fields.size() >= width || record.filled == most_filled);
  });
  return header == sample.end() ? 0 : header - sample.begin();
}

absl::Status CheckIsHeader(const SampledRecord& header, std::span<const SampledRecord> above,
                           std::span<const TargetColumn> columns) {
  const std::string shown = Excerpt(absl::StrJoin(header.fields, ", "));
  const bool has_data = std::ranges::any_of(header.fields, [](const std::string& name) {
    return SpelledNumber::Read(name, 0, false).has_fraction;
  });
  if (columns.empty() ? has_data : Matches(header, columns) == 0) {
    return kBadInput("line ", header.line, " does not name the table's columns: ", shown,
                     columns.empty() ? "; --create needs a header"
                                     : "; if the file has no header, give --no-header");
  }
  for (const SampledRecord& record : above) {
    if (record.filled < std::max<size_t>(header.filled, 2) || header.fields.size() == 1) continue;
    return kBadInput("line ", record.line, " looks like a row, but the header is on line ",
                     header.line, "; to leave out what is above that, give --skip-lines ",
                     header.line - 1);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> DelimitersToTry(const ImportOptions& options) {
  const std::string& given = options.delimiter;
  if (given == "\\t" || given == "tab" || (given.empty() && options.from == "tsv")) return "\t";
  if (given.empty()) return ",;\t|";
  if (given.size() == 1 && absl::ascii_isascii(given[0]) &&
      !std::string_view("\"\r\n").contains(given[0]))
    return given;
  return kBadInput("--delimiter takes one character, or tab");
}

}  // namespace

absl::StatusOr<CsvHeader> CsvHeader::Find(std::string_view start,
                                          std::span<const TargetColumn> columns,
                                          const ImportOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::string delimiters, DelimitersToTry(options));
  CsvHeader found{.dialect = {delimiters[0], options.verbatim}, .line = options.skip_lines};
  std::vector<SampledRecord> sample;
  size_t index = 0;
  std::tuple<size_t, size_t, size_t> best;
  for (const char delimiter : delimiters) {
    std::vector<SampledRecord> tried = Sample(start, delimiter, options.skip_lines);
    if (tried.empty()) continue;
    const size_t header = options.no_header ? 0 : HeaderIndex(tried, columns);
    const size_t width = tried[header].fields.size();
    const size_t as_wide =
        std::ranges::count(tried, width, [](auto& each) { return each.fields.size(); });
    const std::tuple score(
        options.no_header ? width == columns.size() : Matches(tried[header], columns),
        width > 1 && 2 * as_wide >= tried.size() - header ? as_wide + 1 : width == 1, width);
    if (!sample.empty() && score <= best) continue;
    std::tie(best, sample, index, found.dialect.delimiter) =
        std::tuple(score, std::move(tried), header, delimiter);
  }
  if (options.no_header) {
    for (const TargetColumn& column : columns) {
      if (!column.generated) found.names.push_back(column.name);
    }
    return found;
  }
  if (sample.empty()) {  // The reader has the cause, if there is any text.
    TextInput input{std::string(start)};
    Record record;
    ABSL_RETURN_IF_ERROR(
        WithContext(CsvReader(input, found.dialect).Next(record).status(), "line 1"));
    return kBadInput("the input has no header");
  }
  ABSL_RETURN_IF_ERROR(CheckIsHeader(sample[index], std::span(sample).first(index), columns));
  found.names = sample[index].fields;
  found.line = sample[index].line;
  found.title_lines = static_cast<int64_t>(index);
  return found;
}

}  // namespace inkwell::cli
