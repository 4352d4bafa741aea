#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

class Connection;

// While this lives, a user's SQL may copy another database into this one: it may create and fill
// reserved tables and shadow tables, and define objects that have "text" for a string. In return it
// may change nothing that was there before.
class Loading {
 public:
  static absl::StatusOr<std::unique_ptr<Loading>> Begin(Connection& connection);
  Loading(const Loading&) = delete;
  ~Loading();

  // Why SQL may not change the object of this name, if it may not.
  std::optional<std::string> RefusalToChange(std::string_view name) const;

 private:
  explicit Loading(Connection& connection) : connection_(connection) {}

  Connection& connection_;
  absl::flat_hash_set<std::string> old_names_ = {"sqlite_dbpage"};  // In lower case.
};

}  // namespace inkwell::storage
