#pragma once

#include <absl/status/status.h>

#include <optional>

#include "inkwell/v1/database.pb.h"
#include "storage/sql/savepoints.h"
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
  void LeaveConnection() { open_.reset(); }

 private:
  struct Open {
    explicit Open(Connection& connection) : keys(connection), savepoints(connection, keys) {}

    ForeignKeyGuard keys;
    Savepoints savepoints;
  };

  absl::Status Validate(const v1::TransactRequest& request) const;
  absl::Status Apply(Connection& connection, const v1::TransactRequest& request,
                     v1::TransactResponse& response);

  std::optional<Open> open_;  // From the first request on.
};

}  // namespace inkwell::storage
