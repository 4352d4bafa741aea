#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/entities/write.h"

namespace inkwell::storage {

// The writes of an UpsertEntitiesRequest, which must outlive this, and their envelopes.
class EntityBatch {
 public:
  EntityBatch(const v1::UpsertEntitiesRequest& request, const Settings& settings)
      : request_(request), settings_(settings) {}

  // Checks, encodes and hashes every write, which needs no database. It is optional: Apply does it
  // if it has not been done, or was done for a mapping that has been replaced since.
  absl::Status Prepare(std::shared_ptr<const Mapping> mapping);

  // Runs the writes in order, in the open write transaction. After a failure, roll back.
  //
  // Under ATOMICITY_NONE a failed write is undone alone and ends the batch. The call then succeeds,
  // and `stopped` is what to report once the earlier writes are committed.
  absl::Status Apply(Connection& connection, size_t max_response_bytes,
                     v1::UpsertEntitiesResponse& response, absl::Status& stopped);

  bool atomic() const { return request_.atomicity() != v1::UpsertEntitiesRequest::ATOMICITY_NONE; }

  // How many writes of the latest Apply were not replays.
  int rows_changed() const { return rows_changed_; }

 private:
  struct Item {
    EncodedWrite write;
    std::string state_hash;  // Only if it emits.
  };

  absl::Status Encode(const Mapping& mapping);
  absl::Status EncodeOne(const Mapping& mapping, const v1::EntityWrite& write);
  absl::Status ApplyOne(Connection& connection, int index, v1::Entity& result);
  absl::Status AtWrite(int index, const absl::Status& status) const;
  absl::Status WithCommitted(int count, const absl::Status& status) const;

  const v1::UpsertEntitiesRequest& request_;
  const Settings& settings_;
  std::shared_ptr<const Mapping> mapping_;  // What `items_` was made for.
  std::vector<Item> items_;
  size_t result_bytes_ = 0;
  int rows_changed_ = 0;
};

}  // namespace inkwell::storage
