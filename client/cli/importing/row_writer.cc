#include "client/cli/importing/row_writer.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "base/packed_reader.h"
#include "base/text.h"
#include "client/cli/printing/error_metadata.h"
#include "client/cli/printing/value_text.h"
#include "client/cli/text/text_input.h"

namespace inkwell::cli {
namespace {

// The daemon speaks of a batch's row and a parameter, where the user knows a line and a column.
absl::Status InTermsOfFile(const absl::Status& failure, const v1::PackedRows& batch,
                           std::span<const int64_t> lines,
                           std::span<const std::string_view> columns) {
  v1::Error error = ToError(failure);
  const std::optional<size_t> index = NumberInMetadata(error, "batch_row");
  const absl::StatusOr<PackedReader> rows = PackedReader::Open(batch);
  if (!index || *index >= lines.size() || !rows.ok()) return failure;
  v1::Row row;
  rows->Read(static_cast<int>(*index), row);

  std::string_view cause = error.message();
  const std::string parameter =
      error.metadata().contains("parameter") ? error.metadata().at("parameter") : "";
  for (const std::string& end_of_place :
       {absl::StrCat("row ", *index, ": "), absl::StrCat(parameter, ": ")}) {
    const size_t at = cause.find(end_of_place);
    if (at != cause.npos && end_of_place.size() > 2) cause.remove_prefix(at + end_of_place.size());
  }
  std::vector<std::string> named;
  std::vector<std::string> all;
  for (int i = 0; i < row.values_size(); ++i) {
    all.push_back(absl::StrCat(columns[i], " = ", Excerpt(ValueText(row.values(i)), 40)));
    const bool is_named =
        parameter.empty() ? absl::StrCat(cause, ",").contains(absl::StrCat(".", columns[i], ","))
                          : parameter == absl::StrCat("?", i + 1);
    if (is_named) named.push_back(all.back());
  }
  error.set_message(
      absl::StrCat("line ", lines[*index], ": ", cause, ", with ",
                   Excerpt(absl::StrJoin(named.empty() ? all : named, ", "), 400),
                   error.reason() == "UNIQUE_VIOLATION" ? "; see --on-conflict" : ""));
  return ToStatus(error);
}

}  // namespace

bool IsIgnored(std::string_view name, const ImportOptions& options) {
  return std::ranges::any_of(options.ignored, [&](const std::string& ignored) {
    return absl::EqualsIgnoreCase(ignored, Trimmed(name));
  });
}

RowWriter::RowWriter(BatchSender& sender, const ImportOptions& options,
                     std::vector<TargetColumn> columns, std::vector<Converter> converters)
    : sender_(sender),
      options_(options),
      columns_(std::move(columns)),
      converters_(std::move(converters)) {}

absl::Status RowWriter::MatchNames(std::vector<int>& field_of_column) {
  field_of_column.assign(columns_.size(), kAbsent);
  unnamed_fields_.clear();
  for (size_t field = 0; field < names_->size(); ++field) {
    const std::string& name = (*names_)[field];
    if (IsIgnored(name, options_)) continue;
    const std::optional<size_t> column = FindColumn(columns_, name);
    if (name.empty()) {
      unnamed_fields_.push_back(field);
    } else if (!column) {
      const auto add_name = [](std::string* out, const TargetColumn& each) { *out += each.name; };
      return kBadInput("the table has no column '", Excerpt(name, 60),
                       "', which --ignore would leave out; it has ",
                       Excerpt(absl::StrJoin(columns_, ", ", add_name), 400));
    } else if (std::exchange(field_of_column[*column], field) != kAbsent) {
      return kBadInput("the column '", columns_[*column].name, "' is named twice");
    }
  }
  return absl::OkStatus();
}

absl::Status RowWriter::UseNames(std::span<const std::string_view> names) {
  if (names_ && std::ranges::equal(names, *names_)) return absl::OkStatus();
  const bool has_changed = names_.has_value();
  names_.emplace(names.begin(), names.end());
  ABSL_RETURN_IF_ERROR(MatchNames(field_of_column_));
  // Where NULL comes to the same as leaving a column out, rows with other names share a batch.
  std::vector<size_t> inserted;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const bool takes_null =
        has_changed && !columns_[i].has_default && options_.on_conflict != "update";
    if (!columns_[i].generated && (field_of_column_[i] != kAbsent || takes_null))
      inserted.push_back(i);
  }
  if (inserted.empty()) return kBadInput("it has no value for any column");
  if (inserted != inserted_) {
    ABSL_RETURN_IF_ERROR(Send());
  }
  inserted_ = std::move(inserted);
  return absl::OkStatus();
}

absl::Status RowWriter::Add(const Record& record) {
  for (const size_t field : unnamed_fields_) {
    if (Trimmed(record.fields[field].text).empty()) continue;
    return kBadInput("line ", record.line, ": field ", field + 1, " has '",
                     Excerpt(record.fields[field].text, 60),
                     "', and no name in the header; to leave such fields out, give --ignore ''");
  }
  RowPacker& rows = sender_.rows();
  rows.BeginRow();
  for (const size_t column : inserted_) {
    const int index = field_of_column_[column];
    const Field field = index == kAbsent ? Field() : record.fields[index];
    if (const absl::Status status = converters_[column].Add(field, rows); !status.ok()) {
      return kBadInput("line ", record.line, ", column ", columns_[column].name, ": '",
                       Excerpt(field.text, 60), "' ", ToError(status).message(),
                       options_.create ? absl::StrCat("; or keep the column as it is with --type ",
                                                      columns_[column].name, "=text")
                                       : "");
    }
  }
  rows.EndRow();
  lines_.push_back(record.line);
  return sender_.full() ? Send() : absl::OkStatus();
}

absl::Status RowWriter::Send() {
  std::vector<std::string_view> names;
  names.reserve(inserted_.size());
  for (const size_t column : inserted_) names.push_back(columns_[column].name);
  return sender_.Send(InsertSql(options_.table, names, options_.on_conflict),
                      [names, lines = std::exchange(lines_, {})](const absl::Status& failure,
                                                                 const v1::PackedRows& batch) {
                        return InTermsOfFile(failure, batch, lines, names);
                      });
}

absl::Status RowWriter::Flush() {
  ABSL_RETURN_IF_ERROR(Send());
  return sender_.Wait();
}

}  // namespace inkwell::cli
