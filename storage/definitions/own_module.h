#pragma once

#include <absl/status/statusor.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "storage/migrations/history.h"

namespace inkwell::storage {

// The tables of one of Inkwell's features, which are created when it first writes. The text of a
// released migration never changes. Both calls are cheap after the first in a transaction.
class OwnModule {
 public:
  using Statements = std::initializer_list<std::string_view>;

  // `migrations` holds the statements of version 1, then of version 2, and so on.
  OwnModule(std::string_view name, std::initializer_list<Statements> migrations);

  // Whether the tables exist. Fails if a newer release has changed them.
  absl::StatusOr<bool> IsInstalled(Connection& connection) const;

  // Applies what is missing, in the open write transaction.
  absl::Status Install(Connection& connection) const;

 private:
  absl::StatusOr<int> InstalledVersion(Connection& connection) const;

  const std::string name_;
  Migrations plan_;
};

}  // namespace inkwell::storage
