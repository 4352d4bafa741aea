#include "client/cli/importing/import.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "client/cli/bulk/progress.h"
#include "client/cli/importing/file_rows.h"
#include "client/cli/importing/row_writer.h"
#include "client/cli/importing/survey.h"
#include "client/statement.h"

namespace inkwell::cli {
namespace {

constexpr size_t kMostColumns = 2000;
constexpr uint64_t kRowsBetweenReports = 4096;

class Importer {
 public:
  Importer(SqlSession& sql, CallOptions call, const ImportOptions& options, TextInput input,
           Spelling spelling)
      : sql_(sql), call_(call), options_(options), input_(std::move(input)), spelling_(spelling) {}

  absl::StatusOr<ImportReport> Run();

 private:
  absl::Status Do(std::string_view statement) {
    return sql_.Execute(Sql(statement), call_).status();
  }

  absl::Status Survey(FileRows& rows, bool adds_columns);
  absl::StatusOr<std::vector<Converter>> Plan(FileRows& rows);
  absl::Status ApplyTypeOptions();
  absl::Status Write(FileRows& rows, std::vector<Converter> converters);

  SqlSession& sql_;
  const CallOptions call_;
  const ImportOptions& options_;
  TextInput input_;
  Spelling spelling_;
  std::vector<TargetColumn> columns_;
  std::vector<ColumnSurvey> surveys_;
  ImportReport report_;
  uint64_t committed_rows_ = 0;
  int64_t last_committed_line_ = 0;
};

absl::Status Importer::Survey(FileRows& rows, bool adds_columns) {
  absl::flat_hash_map<std::string, std::optional<size_t>> known;
  const auto column_named = [&](std::string_view name) {
    const auto [entry, is_new] = known.try_emplace(name);
    if (!is_new || Trimmed(name).empty() || IsIgnored(name, options_)) return entry->second;
    const auto is_same = [&](const TargetColumn& each) {
      return absl::EqualsIgnoreCase(each.name, Trimmed(name));
    };
    if (adds_columns && std::ranges::none_of(columns_, is_same))
      columns_.push_back({std::string(Trimmed(name))});
    surveys_.resize(columns_.size());
    return entry->second = FindColumn(columns_, name);
  };
  std::vector<std::optional<size_t>> of_field;
  if (rows.header()) {
    for (const std::string& name : rows.header()->names) of_field.push_back(column_named(name));
  }
  while (columns_.size() <= kMostColumns) {
    ABSL_ASSIGN_OR_RETURN(const Record* record, rows.Next());
    if (record == nullptr) return absl::OkStatus();
    for (size_t i = 0; i < record->fields.size(); ++i) {
      const std::optional<size_t> column =
          rows.header() ? of_field[i] : column_named(record->names[i]);
      if (column) surveys_[*column].Note(record->fields[i], spelling_);
    }
  }
  return kBadInput("the input has more than ", kMostColumns, " columns");
}

absl::Status Importer::ApplyTypeOptions() {
  for (const std::string_view option : options_.types) {
    const size_t sign = option.rfind('=');
    ABSL_ASSIGN_OR_RETURN(const ValueType type,
                          ValueTypeNamed(sign == option.npos ? "" : option.substr(sign + 1)));
    const std::optional<size_t> column = FindColumn(columns_, option.substr(0, sign));
    if (!column)
      return kBadInput("--type names '", option.substr(0, sign), "', which is no column");
    columns_[*column].type = type;
  }
  return absl::OkStatus();
}

// A new table's types must suit every row. An old one needs only decimal marks, from the first
// rows.
absl::StatusOr<std::vector<Converter>> Importer::Plan(FileRows& rows) {
  const bool creates = columns_.empty();
  if (creates) {
    rows.Start(input_);
    ABSL_RETURN_IF_ERROR(Survey(rows, /*adds_columns=*/true));
    ABSL_RETURN_IF_ERROR(input_.Rewind());
    if (columns_.empty()) return kBadInput("the input names no columns");
    for (size_t i = 0; i < columns_.size(); ++i) columns_[i].type = surveys_[i].type();
  } else {
    ABSL_ASSIGN_OR_RETURN(std::string text, FileRows::StartOf(input_));
    TextInput start(std::move(text));
    rows.Start(start);
    Survey(rows, /*adds_columns=*/false).IgnoreError();  // A real fault is met again.
  }
  ABSL_RETURN_IF_ERROR(ApplyTypeOptions());
  if (creates) report_.created = CreateTableSql(options_.table, columns_);
  surveys_.resize(columns_.size());
  std::vector<Converter> converters;
  converters.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    converters.emplace_back(
        spelling_, columns_[i].type,
        spelling_.decimal_mark != 0 ? spelling_.decimal_mark : surveys_[i].decimal_mark());
  }
  return converters;
}

absl::Status Importer::Write(FileRows& rows, std::vector<Converter> converters) {
  if (!report_.created.empty()) {
    ABSL_RETURN_IF_ERROR(Do(report_.created));
  }
  BatchSender sender(sql_, call_);
  RowWriter writer(sender, options_, columns_, std::move(converters));
  Progress progress;
  const auto add_all = [&]() -> absl::Status {
    rows.Start(input_);
    if (const std::optional<CsvHeader>& header = rows.header()) {
      const std::vector<std::string_view> names(header->names.begin(), header->names.end());
      ABSL_RETURN_IF_ERROR(
          WithContext(writer.UseNames(names), absl::StrCat("line ", header->line)));
    }
    while (true) {
      ABSL_ASSIGN_OR_RETURN(const Record* record, rows.Next());
      if (record == nullptr) return writer.Flush();
      if (const absl::Status named =
              rows.header() ? absl::OkStatus() : writer.UseNames(record->names);
          !named.ok()) {
        return kBadInput.Is(named) ? WithContext(named, absl::StrCat("line ", record->line))
                                   : named;
      }
      ABSL_RETURN_IF_ERROR(writer.Add(*record));
      if (++report_.rows % kRowsBetweenReports == 0)
        progress.Show(options_.table, report_.rows, input_.FractionRead());
      if (options_.commit_every == 0 || report_.rows % options_.commit_every != 0) continue;
      ABSL_RETURN_IF_ERROR(writer.Flush());
      ABSL_RETURN_IF_ERROR(Do("COMMIT"));
      committed_rows_ = report_.rows;
      last_committed_line_ = record->line;
      ABSL_RETURN_IF_ERROR(Do("BEGIN"));
    }
  };
  absl::Status added = add_all();
  ABSL_RETURN_IF_ERROR(sender.Wait());  // Its rows come earlier in the file.
  if (options_.on_conflict == "skip")
    report_.skipped = report_.rows - std::min(sender.changes(), report_.rows);
  return added;
}

absl::StatusOr<ImportReport> Importer::Run() {
  ABSL_ASSIGN_OR_RETURN(columns_, ReadTargetColumns(sql_, options_.table, call_));
  if (columns_.empty() != options_.create) {
    return options_.create ? kBadInput("the table ", options_.table,
                                       " exists; to add to it, leave out --create")
                           : kBadInput("there is no table ", options_.table, "; --create makes it");
  }
  if (options_.create) {
    ABSL_RETURN_IF_ERROR(input_.AllowRewind());
  }
  ABSL_ASSIGN_OR_RETURN(FileRows rows, FileRows::Of(input_, columns_, options_));
  if (const std::optional<CsvHeader>& header = rows.header()) {
    // Where semicolons divide the fields, a comma is usually the decimal mark.
    spelling_.point_may_group = header->dialect.delimiter == ';';
    report_.title_lines = header->title_lines;
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<Converter> converters, Plan(rows));

  const bool nested = sql_.in_transaction();
  if (nested && options_.commit_every != 0)
    return kBadInput("--commit-every cannot be used inside a transaction");
  ABSL_RETURN_IF_ERROR(Do(nested ? "SAVEPOINT import" : "BEGIN"));
  absl::Status status = Write(rows, std::move(converters));
  if (status.ok()) status = Do(nested ? "RELEASE import" : "COMMIT");
  if (status.ok()) return report_;
  if (sql_.in_transaction())
    Do(nested ? "ROLLBACK TO import; RELEASE import" : "ROLLBACK").IgnoreError();
  if (committed_rows_ == 0) return status;
  return WithContext(status,
                     absl::StrCat(committed_rows_, " rows are committed, the last from line ",
                                  last_committed_line_));
}

}  // namespace

absl::StatusOr<ImportReport> Import(SqlSession& sql, CallOptions call,
                                    const ImportOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const Spelling spelling, Spelling::Of(options));
  ABSL_ASSIGN_OR_RETURN(TextInput input, TextInput::Open(options.path, options.encoding));
  return Importer(sql, call, options, std::move(input), spelling).Run();
}

}  // namespace inkwell::cli
