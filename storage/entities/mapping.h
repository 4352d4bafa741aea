#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inkwell/v1/entity.pb.h"
#include "storage/scalars/codec.h"

namespace inkwell::storage {

// A valid entity mapping, ready for many reads and writes. Immutable, so threads may share it.
class Mapping {
 public:
  struct Field {
    Codec codec;  // It has the field's name.
    std::string column;
  };

  // The statements over the table. See table.h for their parameters and columns.
  struct Sql {
    std::string upsert, insert, update, erase, stamp, get, get_anywhere, list;
  };

  // Fills in the defaults. Fails with kInvalidRequest.
  static absl::StatusOr<Mapping> From(v1::EntityMapping definition);
  static absl::StatusOr<Mapping> Parse(std::string_view stored);

  // In one form for all that mean the same: with defaults, and fields and enum members in order.
  const v1::EntityMapping& definition() const { return definition_; }
  // The same as bytes, which are equal for equal mappings.
  const std::string& stored() const { return stored_; }

  const std::string& name() const { return definition_.name(); }
  const std::string& table() const { return definition_.table(); }
  const std::string& graph_id() const { return definition_.graph_id(); }
  const std::string& shape_id() const { return definition_.shape_id(); }

  // In the order of definition().fields(), which is the ordinal order of their names.
  std::span<const Field> fields() const { return fields_; }
  std::optional<size_t> IndexOf(std::string_view field) const;
  size_t identity_index() const { return identity_index_; }
  size_t partition_index() const { return partition_index_; }
  // Whether the partition is a field other than the identity.
  bool partitioned() const { return partition_index_ != identity_index_; }

  const Sql& sql() const { return sql_; }

 private:
  Mapping() = default;
  absl::Status CompileFields();
  absl::StatusOr<size_t> KeyIndex(std::string_view role, std::string_view field) const;

  v1::EntityMapping definition_;
  std::string stored_;
  std::vector<Field> fields_;
  size_t identity_index_ = 0;
  size_t partition_index_ = 0;
  Sql sql_;
};

}  // namespace inkwell::storage
