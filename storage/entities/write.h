// Changing one entity's row, in the open write transaction.
#pragma once

#include <absl/status/statusor.h>

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "storage/entities/mapping.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A write that has passed every check that needs no database. It ignores the write's `emit`.
class EncodedWrite {
 public:
  // Both arguments must outlive the result. Fails with kInvalidRequest or kInvalidValue.
  static absl::StatusOr<EncodedWrite> For(const Mapping& mapping, const v1::EntityWrite& write);

  EncodedWrite(EncodedWrite&&) = default;
  EncodedWrite& operator=(EncodedWrite&&) = default;

  // As they are stored.
  std::string_view id() const;
  std::string_view partition() const;

  // SHA-256, in hex, of the entity's name, graph, shape, version and encoded fields.
  std::string StateHash() const;

  // Writes the row with a new token, and sets `result` to the stored entity. Fails with
  // kShapeMismatch, kConcurrencyConflict or, if it is insert-only, kEntityExists; the row is then
  // as it was. The mapping must be the one that `connection` has now.
  absl::Status Apply(Connection& connection, v1::Entity& result) const;

  // Sets `result` to what Apply gives when it picks `token`.
  absl::Status ToEntity(std::string_view token, v1::Entity& result) const;
  // About how many bytes that takes in a response.
  size_t ResultSize() const;

 private:
  EncodedWrite(const Mapping& mapping, const v1::EntityWrite& write)
      : mapping_(&mapping), write_(&write) {}

  absl::Status EncodeFields();

  const Mapping* mapping_;
  const v1::EntityWrite* write_;
  std::vector<Cell> cells_;  // By field. They point into the write or into `scratch_`.
  std::forward_list<std::string> scratch_;
};

absl::Status DeleteEntity(Connection& connection, const v1::DeleteEntityRequest& request,
                          v1::DeleteEntityResponse& response);

}  // namespace inkwell::storage
