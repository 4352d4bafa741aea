#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "storage/schema/unenforced_keys.h"
#include "storage/sessions/running_statement.h"
#include "storage/sql/savepoints.h"
#include "storage/sqlite/loading.h"

namespace inkwell::storage {

// The open transaction of a SQL session, which the caller begins and ends. It must go while the
// connection is still the transaction's.
//
// A statement that fails is undone alone, and its error is given to the script. A failure that is
// returned means that the whole transaction is lost.
class SqlTransaction {
 public:
  enum class Then { kStayOpen, kCommit, kRollback };

  explicit SqlTransaction(Connection& connection) : connection_(connection) {}

  // Call it first for each request. It gives more rows of a paused statement, or drops them.
  absl::Status TakeRequest(SqlScript& script);

  // Runs the statement that the script has ready. The first is the one that began the transaction,
  // or else a read that has it to itself. After kCommit or kRollback, have the script move on once
  // that is done.
  absl::StatusOr<Then> RunStatement(SqlScript& script);

 private:
  absl::Status Begin(SqlScript& script);
  absl::StatusOr<Then> RunControl(SqlScript& script);
  absl::StatusOr<bool> StartStatement(SqlScript& script);
  absl::Status EndStatement(const absl::Status& status);
  absl::Status KeepChecksDeferred(std::string_view ddl);
  absl::Status DeferChecks();
  absl::Status CheckKeys();
  absl::Status Survive(SqlScript& script, const absl::Status& failure);

  // Has SQLite put off the checks of all keys while it lives.
  struct Deferral {
    ~Deferral();
    Connection& connection;
  };

  Connection& connection_;
  bool begun_ = false;
  bool began_by_savepoint_ = false;
  ForeignKeyGuard keys_{connection_};
  std::optional<Deferral> deferral_;
  bool compares_all_keys_ = false;
  std::optional<UnenforcedKeys> unenforced_;
  std::unique_ptr<Loading> loading_;
  Savepoints savepoints_{connection_, keys_};

  std::optional<RunningStatement> running_;
  std::optional<ForeignKeyGuard::Mark> before_statement_;  // If it has a savepoint of its own.
};

}  // namespace inkwell::storage
