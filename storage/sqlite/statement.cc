#include "storage/sqlite/statement.h"

#include <absl/functional/overload.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/text.h"
#include "storage/sqlite/by_value.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/new_values.h"
#include "storage/sqlite/quoted_strings.h"

namespace inkwell::storage {
namespace {

constexpr int kLeastBriefPenalty = 4;
constexpr int kMostBriefPenalty = 4096;

std::string ValidText(const char* text_or_null) {
  const std::string_view text = absl::NullSafeStringView(text_or_null);
  return Excerpt(text, text.size());
}

}  // namespace

Program::~Program() { sqlite3_finalize(handle); }

Statement::~Statement() {
  if (!program_) return;
  // A statement of a few slow steps can end before a second check.
  if (connection_->TakeTimed()) {
    NoteBrevity(!kNotBrief.Is(connection_->CheckSupervision()));
  }
  sqlite3_reset(handle());
  sqlite3_clear_bindings(handle());
}

const std::vector<std::string>& Statement::parameter_names() const {
  std::vector<std::string>& names = program_->parameter_names;
  if (names.empty()) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(handle()); ++i) {
      const char* name = sqlite3_bind_parameter_name(handle(), i);
      names.push_back(name != nullptr ? name : absl::StrCat("?", i));
    }
  }
  return names;
}

absl::Status Statement::Bind(int index, const Cell& cell) { return BindCell(index, cell, false); }
absl::Status Statement::BindCopy(int index, const Cell& cell) {
  return BindCell(index, cell, true);
}

absl::Status Statement::BindCell(int index, const Cell& cell, bool copy) {
  sqlite3_stmt* const statement = handle();
  const int slot = index + 1;
  const auto lifetime = copy ? SQLITE_TRANSIENT : SQLITE_STATIC;  // NOLINT: SQLite's own casts.
  const int code = std::visit(
      absl::Overload{[&](Null) { return sqlite3_bind_null(statement, slot); },
                     [&](int64_t integer) { return sqlite3_bind_int64(statement, slot, integer); },
                     [&](double real) { return sqlite3_bind_double(statement, slot, real); },
                     [&](std::string_view text) {
                       return sqlite3_bind_text64(statement, slot, NonNullData(text), text.size(),
                                                  lifetime, SQLITE_UTF8);
                     },
                     [&](BlobView blob) {
                       return sqlite3_bind_blob64(statement, slot, NonNullData(blob.bytes),
                                                  blob.bytes.size(), lifetime);
                     }},
      cell);
  return code == SQLITE_OK ? absl::OkStatus() : Failure(code);
}

absl::Status Statement::RequireVerdict() {
  if (verdict() != nullptr) return absl::OkStatus();
  exactness::Verdict found{.parameters =
                               std::vector<exactness::ParameterRule>(parameter_names().size())};
  if (sqlite3_stmt_isexplain(handle()) == 0) {
    ABSL_ASSIGN_OR_RETURN(found, connection_->Judge(handle()));
  }
  program_->verdict = std::make_unique<const exactness::Verdict>(std::move(found));
  return absl::OkStatus();
}

absl::Status Statement::CompareAsDecimals(std::span<const int> parameters) {
  if (!as_written_) as_written_ = program_;
  ABSL_ASSIGN_OR_RETURN(
      Statement other,
      connection_->Prepare(
          WithParametersAsDecimals(as_written_->sql, as_written_->parameter_names, parameters),
          Trust::kUser));
  other.program_->rewritten = true;
  ABSL_RETURN_IF_ERROR(other.RequireVerdict());
  if (const int code = sqlite3_transfer_bindings(handle(), other.handle()); code != SQLITE_OK) {
    return kInternal("a statement has changed its parameters");
  }
  program_.swap(other.program_);
  return absl::OkStatus();
}

absl::StatusOr<bool> Statement::Step() {
  const bool check = !started_ && !program_->new_values_are_checked && verdict() != nullptr &&
                     !verdict()->unproven_columns.empty();
  return check ? StepAndCheckNewValues() : StepUnchecked();
}

// A statement writes all its rows in its first step.
absl::StatusOr<bool> Statement::StepAndCheckNewValues() {
  const NewValueCheck check(connection_->handle(), verdict()->unproven_columns);
  absl::StatusOr<bool> stepped = StepUnchecked();
  return check.status().ok() ? stepped : check.status();
}

[[gnu::always_inline]] inline absl::StatusOr<bool> Statement::StepUnchecked() {
  if (lost_value_) [[unlikely]] {
    return Failure(SQLITE_NOMEM);
  }
  connection_->WillStep(*program_);
  const int code = sqlite3_step(handle());
  if (!started_) NoteFirstStep();
  // The step compiles again after a change of schema, which may have taken a column away.
  if (met_quoted_string) [[unlikely]] {
    met_quoted_string = false;
    program_->names_in_doubt = !traits().changes_schema;
  }
  if (code != SQLITE_ROW && code != SQLITE_DONE) return Failure(code);
  if (program_->names_in_doubt) [[unlikely]] {
    ABSL_RETURN_IF_ERROR(connection_->CheckQuotedNames(sql()));
    program_->names_in_doubt = false;
  }
  return code == SQLITE_ROW;
}

// Only a first step can compile the statement again.
void Statement::NoteFirstStep() {
  started_ = true;
  if (sqlite3_stmt_status(handle(), SQLITE_STMTSTATUS_REPREPARE, /*resetFlg=*/1) == 0) return;
  program_->recompiled = true;
  program_->columns.clear();
  program_->scanned_fields.reset();
  program_->updates = connection_->authorizer_.updates;
}

absl::Status Statement::Failure(int code) {
  absl::Status status = connection_->Failure(code);
  if (kNotBrief.Is(status)) NoteBrevity(false);
  return status;
}

void Statement::NoteBrevity(bool brief) {
  connection_->TakeTimed();
  if (program_->trust != Trust::kUser) return;
  int& penalty = program_->brief_penalty;
  penalty = brief ? penalty / 2 : std::clamp(4 * penalty, kLeastBriefPenalty, kMostBriefPenalty);
  if (!brief) program_->brief_runs_to_skip = penalty;
}

void Statement::Reset() {
  sqlite3_reset(handle());
  started_ = false;
}

std::string_view Statement::column_name(int index) const {
  if (program_->rewritten) return columns()[index].name;
  return absl::NullSafeStringView(sqlite3_column_name(handle(), index));
}

const std::vector<ColumnDescription>& Statement::columns() const {
  std::vector<ColumnDescription>& columns = program_->columns;
  if (!columns.empty()) return columns;
  for (int i = 0, count = column_count(); i < count; ++i) {
    columns.emplace_back(ValidText(sqlite3_column_name(handle(), i)),
                         ValidText(sqlite3_column_decltype(handle(), i)),
                         ValidText(sqlite3_column_table_name(handle(), i)),
                         ValidText(sqlite3_column_origin_name(handle(), i)));
    if (program_->rewritten) columns.back().name = AsWritten(columns.back().name);
  }
  return columns;
}

void Statement::NoteEmptyValue() const {
  lost_value_ |= sqlite3_errcode(connection_->handle()) == SQLITE_NOMEM;
}

int64_t Statement::integer(int index) const { return sqlite3_column_int64(handle(), index); }

std::string_view Statement::bytes(int index) const {
  const void* data = sqlite3_column_type(handle(), index) == SQLITE_BLOB
                         ? sqlite3_column_blob(handle(), index)
                         : sqlite3_column_text(handle(), index);
  return BytesOf(data, sqlite3_column_bytes(handle(), index));
}

}  // namespace inkwell::storage
