#pragma once

#include <absl/status/status.h>

#include <memory>
#include <string>
#include <vector>

#include "inkwell/v1/database.pb.h"
#include "storage/schema/foreign_key_guard.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// The requests of one interactive transaction, which the caller begins and ends.
class InteractiveTransaction {
 public:
  // After a failure, roll back. A recoverable request that fails is undone, and succeeds with its
  // error in the response.
  absl::Status Run(Connection& connection, const v1::TransactRequest& request,
                   v1::TransactResponse& response);

  // Call it after the last request, while the connection is still this transaction's.
  void LeaveConnection() { keys_.reset(); }

 private:
  struct Savepoint {
    std::string name;
    ForeignKeyGuard::Mark keys;
  };

  absl::Status Validate(const v1::TransactRequest& request) const;
  absl::Status Apply(Connection& connection, const v1::TransactRequest& request,
                     v1::TransactResponse& response);
  absl::StatusOr<size_t> DepthOf(const std::string& savepoint) const;
  absl::Status ReleaseFrom(Connection& connection, size_t depth);

  std::unique_ptr<ForeignKeyGuard> keys_;  // From the first request on.
  std::vector<Savepoint> savepoints_;      // Outermost first. SQLite knows each by its depth.
};

}  // namespace inkwell::storage
