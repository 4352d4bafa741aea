#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Keeps a file that another process changes in place as it is, for one snapshot.
class ReadLease {
 public:
  virtual ~ReadLease() = default;

  // Fails once the read must end.
  virtual absl::Status Check() const = 0;
};

// Where readers get their connections. Thread-safe.
class ReadSource {
 public:
  using Lease = absl::StatusOr<std::unique_ptr<ReadLease>>;

  virtual ~ReadSource() = default;

  // Makes `connection`, which may be null, one to the file that is served now. Call it before each
  // snapshot, and keep the lease, if there is one, until that has ended. It fails while there is no
  // such file, and with kBusy if it is worth asking again in a moment.
  virtual Lease Connect(std::unique_ptr<Connection>& connection, Connection::Options options) = 0;

  // Whether Connect would replace it.
  virtual bool IsOutdated(Connection& connection) const = 0;
};

}  // namespace inkwell::storage
