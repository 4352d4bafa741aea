// The operations of RelationService. Each works in the open transaction.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "inkwell/v1/relation.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// It writes if the request has a `template_name`.
absl::Status CompileRelation(Connection& connection, const v1::CompileRelationRequest& request,
                             v1::CompileRelationResponse& response);

// The rows of a query, a message at a time. The request must outlive it, and it must not outlive
// the transaction of its first page.
class RelationPager {
 public:
  explicit RelationPager(const v1::RunRelationRequest& request);
  ~RelationPager();

  // Sets `page` to a serialised RunRelationResponse, and says whether another follows.
  absl::StatusOr<bool> NextPage(Connection& connection, std::string& page);

 private:
  class Run;

  const v1::RunRelationRequest& request_;
  std::unique_ptr<Run> run_;
  bool on_row_ = false;
};

}  // namespace inkwell::storage
