// Another program, such as the sqlite3 shell, may have built a table with a collation or function
// that has the name of one of ours and gives other results. Writing to it with ours would damage
// its indexes, so such a table is frozen.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inkwell::storage {

class Connection;

struct FrozenTable {
  std::string name;
  std::string cause;  // "the index i uses another program's COLLATE decimal"
};

// Reads the schema. A table with several causes is listed for each.
absl::StatusOr<std::vector<FrozenTable>> FindFrozenTables(Connection& connection);

// What a writing connection knows of them, for its authorizer, which cannot run SQL.
class FrozenTables {
 public:
  // Another process may have changed the schema since the last transaction.
  void NoteBegin() {
    stale_ = true;
    if (std::exchange(changed_, false)) schema_version_.clear();  // It may have been rolled back.
  }
  // Our own DDL, or its rollback, can rename or thaw a table, but freezes no new one.
  void NoteOwnChange() {
    if (!ever_any_) return;
    stale_ = changed_ = true;
    schema_version_.clear();
  }

  bool stale() const { return stale_; }
  absl::Status Refresh(Connection& connection);

  // Why the table or index of this name may not be written, if so.
  std::optional<std::string> RefusalFor(std::string_view name) const;

 private:
  absl::Status ReadIfChanged(Connection& connection);

  absl::flat_hash_map<std::string, std::string> refusals_;  // By name, in lower case.
  std::string schema_version_;
  std::string data_version_;  // It changes only when another connection commits.
  bool ever_any_ = false;
  bool changed_ = false;  // Since the last NoteBegin.
  bool stale_ = false;
};

}  // namespace inkwell::storage
