#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "inkwell/v1/database.pb.h"
#include "storage/sql/cursor.h"
#include "storage/sql/page.h"

namespace inkwell::storage {

// The rows of a read, a message at a time. The request must outlive it, and it must not outlive the
// transaction of its first page.
class QueryPager {
 public:
  explicit QueryPager(const v1::QueryRequest& request) : request_(request) {}

  // Sets `page` to a serialised QueryResponse, and says whether another follows.
  absl::StatusOr<bool> NextPage(Connection& connection, std::string& page);

 private:
  const v1::QueryRequest& request_;
  std::optional<Cursor> cursor_;
  bool on_row_ = false;
};

}  // namespace inkwell::storage
