#include "storage/entities/mapping.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/stable_bytes.h"
#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/entities/failures.h"
#include "storage/entities/table.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxNameSize = 256;
constexpr int kMaxFields = 1000;
constexpr uint32_t kDefaultBatchLimit = 1000;
constexpr std::string_view kDefaultGraphId = "inkwell.entities/v1";

absl::Status CheckName(std::string_view what, std::string_view name) {
  if (!IsBlank(name) && name.size() <= kMaxNameSize && !name.contains('\0')) {
    return absl::OkStatus();
  }
  return kInvalidRequest(what, " has at most ", kMaxNameSize,
                         " bytes, is not blank and has no NUL");
}

void Normalize(v1::EntityMapping& definition) {
  definition.DiscardUnknownFields();
  if (definition.partition_field().empty()) {
    definition.set_partition_field(definition.identity_field());
  }
  if (definition.table().empty()) definition.set_table(definition.name());
  if (definition.graph_id().empty()) definition.set_graph_id(kDefaultGraphId);
  if (definition.shape_id().empty()) definition.set_shape_id("shape.entity." + definition.name());
  if (definition.batch_limit() == 0) definition.set_batch_limit(kDefaultBatchLimit);
  auto& fields = *definition.mutable_fields();
  std::sort(fields.pointer_begin(), fields.pointer_end(),
            [](const auto* a, const auto* b) { return OrdinalLess(a->name(), b->name()); });
  for (v1::Contract& field : fields) {
    std::sort(field.mutable_enum_members()->begin(), field.mutable_enum_members()->end());
    if (field.kind() == v1::SCALAR_KIND_QUANTITY &&
        field.quantity_base() == v1::SCALAR_KIND_UNSPECIFIED) {
      field.set_quantity_base(v1::SCALAR_KIND_DECIMAL);
    }
    definition.mutable_column_names()->try_emplace(field.name(), field.name());
  }
}

}  // namespace

absl::StatusOr<Mapping> Mapping::From(v1::EntityMapping definition) {
  ABSL_RETURN_IF_ERROR(CheckName("an entity's name", definition.name()));
  if (definition.fields().empty() || definition.fields_size() > kMaxFields) {
    return kInvalidRequest("a mapping has 1 to ", kMaxFields, " fields");
  }
  Normalize(definition);
  ABSL_RETURN_IF_ERROR(CheckName("a table's name", definition.table()));
  if (IsReservedName(definition.table()) ||
      absl::StartsWithIgnoreCase(definition.table(), "sqlite_")) {
    return kInvalidRequest("the table name \"", definition.table(), "\" is reserved");
  }
  if (IsBlank(definition.graph_id()) || IsBlank(definition.shape_id())) {
    return kInvalidRequest("`graph_id` and `shape_id` cannot be blank");
  }
  Mapping mapping;
  mapping.definition_ = std::move(definition);
  ABSL_RETURN_IF_ERROR(mapping.CompileFields());
  ABSL_ASSIGN_OR_RETURN(mapping.identity_index_,
                        mapping.KeyIndex("identity", mapping.definition_.identity_field()));
  ABSL_ASSIGN_OR_RETURN(mapping.partition_index_,
                        mapping.KeyIndex("partition", mapping.definition_.partition_field()));
  mapping.stored_ = StableBytes(mapping.definition_);
  mapping.sql_ = StatementsFor(mapping);
  return mapping;
}

absl::StatusOr<Mapping> Mapping::Parse(std::string_view stored) {
  v1::EntityMapping definition;
  if (!definition.ParseFromString(stored)) return kCorrupt("a stored entity mapping is damaged");
  return From(std::move(definition));
}

std::optional<size_t> Mapping::IndexOf(std::string_view field) const {
  const auto found = std::ranges::lower_bound(
      fields_, field, OrdinalLess,
      [](const Field& each) -> std::string_view { return each.codec.name(); });
  if (found == fields_.end() || found->codec.name() != field) return std::nullopt;
  return found - fields_.begin();
}

absl::Status Mapping::CompileFields() {
  absl::flat_hash_set<std::string> columns;
  for (const std::string_view column : kReservedColumns) columns.emplace(column);
  const auto add = [&](const v1::Contract& contract) -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckName("a field's name", contract.name()));
    if (IndexOf(contract.name())) return kInvalidRequest("it is declared twice");
    const std::string& column = definition_.column_names().at(contract.name());
    ABSL_RETURN_IF_ERROR(CheckName("a column's name", column));
    if (!columns.insert(absl::AsciiStrToLower(column)).second) {
      return kInvalidRequest("the column \"", column, "\" is taken or reserved, ignoring case");
    }
    ABSL_ASSIGN_OR_RETURN(Codec codec, Codec::For(contract));
    fields_.push_back({std::move(codec), column});
    return absl::OkStatus();
  };
  for (const v1::Contract& contract : definition_.fields()) {
    ABSL_RETURN_IF_ERROR(AboutField(contract.name(), add(contract)));
  }
  for (const auto& [field, column] : definition_.column_names()) {
    if (!IndexOf(field)) return WithContext(NoSuchField(*this, field), "`column_names`");
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> Mapping::KeyIndex(std::string_view role, std::string_view field) const {
  const std::optional<size_t> index = IndexOf(field);
  if (!index) return WithContext(NoSuchField(*this, field), absl::StrCat("`", role, "_field`"));
  const Codec& codec = fields_[*index].codec;
  const v1::ScalarKind kind = codec.kind();
  if (codec.nullable() ||
      (kind != v1::SCALAR_KIND_STRING && kind != v1::SCALAR_KIND_GUID &&
       kind != v1::SCALAR_KIND_ENUM && kind != v1::SCALAR_KIND_ENTITY_REFERENCE)) {
    return kInvalidRequest("the ", role,
                           " field must be a string, GUID, enum or entity reference, and not "
                           "nullable");
  }
  return *index;
}

}  // namespace inkwell::storage
