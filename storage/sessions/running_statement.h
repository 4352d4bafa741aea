#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "storage/schema/foreign_key_guard.h"
#include "storage/sessions/sql_script.h"

namespace inkwell::storage {

// One ordinary statement of a SQL session, whose rows may fill several responses. The caller undoes
// a failure.
class RunningStatement {
 public:
  RunningStatement(Connection& connection, ForeignKeyGuard& keys)
      : connection_(connection), keys_(keys) {}

  // Runs the script's statement, compiled as `source`, until it ends or has given about `room`
  // bytes of rows. Says whether it ended. It may outlive the script only if it `may_pause`.
  absl::StatusOr<bool> Start(SqlScript& script, Source source, size_t room, bool may_pause);

  // The same for its next rows.
  absl::StatusOr<bool> Resume(SqlScript& script);

  // Finishes its work, without the rows that are left.
  absl::Status Drop(SqlScript& script);

 private:
  absl::Status AddRows(SqlScript& script, v1::StatementResult& result, size_t bytes, size_t room);

  Connection& connection_;
  ForeignKeyGuard& keys_;
  v1::Statement copy_;
  std::optional<Cursor> cursor_;
  bool packed_ = false;
  bool on_row_ = false;
};

// Runs the script's statement as a transaction of its own, which the caller commits. On a reader it
// fails with kNotBrief if its rows do not fit the response.
absl::Status RunAlone(Connection& connection, SqlScript& script);

}  // namespace inkwell::storage
