// An entity's token must change whenever its row does. Otherwise a write that was based on the old
// row still passes its check, and undoes the change unnoticed.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

namespace inkwell::storage {

class Connection;

// What one statement and its triggers assign, as the authorizer is told.
class TokenUpdates {
 public:
  void NoteAssignment(std::string_view table, std::string_view column);

  // Fails if it updates an entity's table and sets no token there. After a success it is empty.
  absl::Status Check(Connection& connection);

  bool empty() const { return tables_.empty(); }
  void clear() { tables_.clear(); }

 private:
  struct Table {
    std::string name;
    bool sets_token = false;
  };

  std::vector<Table> tables_;
};

}  // namespace inkwell::storage
