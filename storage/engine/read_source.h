#pragma once

#include <absl/status/status.h>

#include <memory>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Where readers get their connections. Thread-safe.
class ReadSource {
 public:
  virtual ~ReadSource() = default;

  // Makes `connection`, which may be null, one to the file that is served now. Call it before each
  // snapshot. It fails while there is no such file.
  virtual absl::Status Connect(std::unique_ptr<Connection>& connection,
                               Connection::Options options) = 0;

  // Whether Connect would replace it.
  virtual bool IsOutdated(Connection& connection) const = 0;
};

}  // namespace inkwell::storage
