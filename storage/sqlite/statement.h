#pragma once

#include <absl/status/statusor.h>
#include <sqlite3.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/errors.h"
#include "storage/exactness/verdict.h"
#include "storage/sqlite/authorizer.h"
#include "storage/sqlite/cell.h"
#include "storage/sqlite/table_leaf.h"

namespace inkwell::storage {

class Connection;
struct StatementTotal;

// What a compiled statement does.
struct Traits {
  bool writes = false;
  bool changes_schema = false;
  // SQLite gives ALTER TABLE those of the queries with which it tests the change. See also
  // PragmaStandIn.
  bool hides_columns = false;
  bool has_long_steps = false;      // It can work for long without a chance to interrupt it.
  bool has_quoted_strings = false;  // In the schema objects that it uses; see quoted_strings.h.
};

// All in valid UTF-8. The table and its column are empty for an expression.
struct ColumnDescription {
  std::string name;
  std::string declared_type;
  std::string table;
  std::string origin;
};

// A compiled statement, as the cache keeps it.
struct Program {
  Program() = default;
  Program(const Program&) = delete;
  ~Program();

  sqlite3_stmt* handle = nullptr;
  std::string sql;
  Trust trust = Trust::kUser;
  Traits traits;
  size_t memory = 0;
  StatementTotal* total = nullptr;           // Where its runs are counted. Set on first use.
  std::vector<std::string> parameter_names;  // Filled on first use.
  std::vector<ColumnDescription> columns;    // Filled on first use after each compilation.
  std::optional<std::vector<StoredField>> scanned_fields;  // So is this; see table_scan.h.
  TokenUpdates updates;  // Those that are yet to pass their check.
  // See RequestScope::Terms. The first grows for as long as the statement is not brief.
  int brief_penalty = 0;
  int brief_runs_to_skip = 0;
  bool names_in_doubt = false;  // SQLite may have taken one of its "names" for a string.
  bool new_values_are_checked = false;
  bool recompiled = false;  // By SQLite. Whoever wants to know clears it.
  // Null until the statement is found to have exact values, or is bound to one.
  std::unique_ptr<const exactness::Verdict> verdict;
  bool rewritten = false;  // See by_value.h.
};

// The use of a compiled statement, which is reset and unbound when this goes. It must not outlive
// its connection. Parameters and columns both count from 0.
class Statement {
 public:
  Statement(Connection& connection, std::shared_ptr<Program> program)
      : connection_(&connection), program_(std::move(program)) {}
  Statement(Statement&&) = default;
  ~Statement();

  const Traits& traits() const { return program_->traits; }
  std::string_view sql() const { return program_->sql; }
  StatementTotal*& total() const { return program_->total; }
  std::optional<std::vector<StoredField>>& scanned_fields() const {
    return program_->scanned_fields;
  }
  sqlite3_stmt* handle() const { return program_->handle; }

  // With their prefixes; a bare "?" is named by its position, as "?3".
  const std::vector<std::string>& parameter_names() const;

  // The bytes of `cell` must stay until the statement is bound again or gone, unless copied.
  absl::Status Bind(int index, const Cell& cell);
  absl::Status BindCopy(int index, const Cell& cell);

  // Null if it has no exact values so far. RequireVerdict is for a statement that is given one.
  const exactness::Verdict* verdict() const { return program_->verdict.get(); }
  absl::Status RequireVerdict();
  // The kind of all values of a result column that are not NULL, if they are exact.
  ExactKind exact_kind(int index) const {
    const bool known = verdict() != nullptr && index < std::ssize(verdict()->results);
    return known ? verdict()->results[index] : ExactKind::kNone;
  }
  // Becomes, with its bindings, the form of itself that compares these parameters as decimals.
  absl::Status CompareAsDecimals(std::span<const int> parameters);

  // Whether there is a row. After a failure, undo what it may have written.
  absl::StatusOr<bool> Step();
  // For one of PrepareAfresh, whose caller checks what goes into exact columns.
  void TrustNewValues() { program_->new_values_are_checked = true; }

  // Steps to the end, and calls `visit` on each row. It may give a status, whose failure ends this.
  template <typename Visit>
  absl::Status ForEachRow(Visit visit);
  absl::Status RunToEnd() {
    return ForEachRow([] {});
  }
  // Fails if it changes entities without their tokens. A change of schema can change the answer, so
  // ask after the first step, and roll back after a failure.
  absl::Status CheckEntityTokens() const {
    if (program_->updates.empty() || traits().changes_schema) return absl::OkStatus();
    return program_->updates.Check(*connection_);
  }
  // Makes it ready to run again, with the same bindings.
  void Reset();

  // A change of schema can change the columns, so read these after the first step.
  int column_count() const { return traits().hides_columns ? 0 : sqlite3_column_count(handle()); }
  std::string_view column_name(int index) const;
  const std::vector<ColumnDescription>& columns() const;

  // Of the current row; valid until the next step. The typed ones convert as SQLite does. A value
  // that SQLite has no memory for comes out empty, and the next step then fails.
  inline Cell cell(int index) const;
  int64_t integer(int index) const;
  std::string_view bytes(int index) const;

 private:
  absl::Status BindCell(int index, const Cell& cell, bool copy);
  absl::Status Failure(int code);
  absl::StatusOr<bool> StepUnchecked();
  absl::StatusOr<bool> StepAndCheckNewValues();
  void NoteFirstStep();
  void NoteBrevity(bool brief);
  std::string_view BytesOf(const void* data, int size) const;
  void NoteEmptyValue() const;

  Connection* connection_;
  std::shared_ptr<Program> program_;
  std::shared_ptr<Program> as_written_;  // After CompareAsDecimals. Views of its texts stay valid.
  bool started_ = false;
  mutable bool lost_value_ = false;
};

template <typename Visit>
absl::Status Statement::ForEachRow(Visit visit) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, Step());
    if (!found) return absl::OkStatus();
    if constexpr (std::is_void_v<std::invoke_result_t<Visit>>) {
      visit();
    } else {
      ABSL_RETURN_IF_ERROR(visit());
    }
  }
}

inline std::string_view Statement::BytesOf(const void* data, int size) const {
  if (data != nullptr) return {static_cast<const char*>(data), static_cast<size_t>(size)};
  NoteEmptyValue();
  return {};
}

// Inline, so that a scan never builds the variant.
[[gnu::always_inline]] inline Cell Statement::cell(int index) const {
  sqlite3_value* const value = sqlite3_column_value(handle(), index);
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return int64_t{sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    case SQLITE_TEXT: {
      const void* data = sqlite3_value_text(value);
      return BytesOf(data, sqlite3_value_bytes(value));
    }
    case SQLITE_BLOB: {
      const void* data = sqlite3_value_blob(value);
      return BlobView{BytesOf(data, sqlite3_value_bytes(value))};
    }
    default:
      return Null{};
  }
}

}  // namespace inkwell::storage
