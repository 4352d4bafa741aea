#include "storage/entities/write.h"

#include <absl/random/random.h>
#include <sqlite3.h>

#include <optional>

#include "base/sha256.h"
#include "storage/entities/failures.h"
#include "storage/entities/registry.h"
#include "storage/entities/table.h"

namespace inkwell::storage {
namespace {

// A version 4 UUID as 32 hex digits.
std::string NewToken() {
  thread_local absl::BitGen random;
  const uint64_t high = (absl::Uniform<uint64_t>(random) & ~uint64_t{0xf000}) | 0x4000;
  const uint64_t low = (absl::Uniform<uint64_t>(random) >> 2) | (uint64_t{1} << 63);
  return absl::StrCat(absl::Hex(high, absl::kZeroPad16), absl::Hex(low, absl::kZeroPad16));
}

// The token that the row must have. An entity that was read brings its own.
std::optional<std::string_view> ExpectedToken(const v1::EntityWrite& write) {
  if (write.has_expected_token()) return write.expected_token();
  if (!write.entity().token().empty()) return write.entity().token();
  return std::nullopt;
}

absl::Status CheckTokens(const v1::EntityWrite& write) {
  const std::optional<std::string_view> token = ExpectedToken(write);
  if (!token) return absl::OkStatus();
  const std::string_view field = write.has_expected_token() ? "`expected_token`" : "`entity.token`";
  if (write.insert_only()) return kInvalidRequest("`insert_only` takes no ", field);
  ABSL_RETURN_IF_ERROR(CheckNotBlank(field, *token));
  if (write.entity().token().empty() || write.entity().token() == *token) return absl::OkStatus();
  return kInvalidRequest("`entity.token` and `expected_token` differ; send only one of them");
}

// Why a write or delete changed no row.
absl::Status ExplainNoChange(Connection& connection, const Mapping& mapping, std::string_view id,
                             std::string_view partition, bool has_token, bool insert_only) {
  ABSL_ASSIGN_OR_RETURN(Statement row, connection.Query(mapping.sql().stamp, {id, partition}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) {
    return has_token ? kConcurrencyConflict("a token is expected, but it does not exist")
                     : absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(CheckShape(mapping, row.bytes(0), row.bytes(1)));
  if (insert_only) return kEntityExists("it exists already");
  return has_token ? StaleToken() : absl::OkStatus();
}

}  // namespace

absl::StatusOr<EncodedWrite> EncodedWrite::For(const Mapping& mapping,
                                               const v1::EntityWrite& write) {
  if (write.entity().version() < 0) return kInvalidRequest("`version` cannot be negative");
  ABSL_RETURN_IF_ERROR(CheckTokens(write));
  EncodedWrite encoded(mapping, write);
  ABSL_RETURN_IF_ERROR(encoded.EncodeFields());
  ABSL_RETURN_IF_ERROR(CheckNotBlank("the identity field", encoded.id()));
  ABSL_RETURN_IF_ERROR(CheckNotBlank("the partition field", encoded.partition()));
  return encoded;
}

absl::Status EncodedWrite::EncodeFields() {
  const auto& values = write_->entity().fields();
  const auto find_unknown = [&]() -> absl::Status {
    for (const auto& [name, value] : values) {
      if (!mapping_->IndexOf(name)) return NoSuchField(*mapping_, name);
    }
    return absl::OkStatus();
  };
  if (values.size() > mapping_->fields().size()) return find_unknown();
  cells_.reserve(values.size());
  for (const Mapping::Field& field : mapping_->fields()) {
    const std::string& name = field.codec.name();
    const auto value = values.find(name);
    if (value == values.end()) {
      ABSL_RETURN_IF_ERROR(find_unknown());
      return AboutField(name, kInvalidRequest("it is missing; a write has every field"));
    }
    if (scratch_.empty() || !scratch_.front().empty()) scratch_.emplace_front();
    const absl::StatusOr<Cell> cell = field.codec.Encode(value->second, scratch_.front());
    if (!cell.ok()) return AboutField(name, cell.status());
    cells_.push_back(*cell);
  }
  return absl::OkStatus();
}

std::string_view EncodedWrite::id() const { return ContentOf(cells_[mapping_->identity_index()]); }

std::string_view EncodedWrite::partition() const {
  return ContentOf(cells_[mapping_->partition_index()]);
}

// Stored receipts hold this hash, so its input must never change.
std::string EncodedWrite::StateHash() const {
  std::string state;
  state.reserve(ResultSize() + 128);
  const auto add = [&](std::string_view bytes) {
    absl::StrAppend(&state, bytes.size(), ":", bytes);
  };
  add(mapping_->name());
  add(mapping_->graph_id());
  add(mapping_->shape_id());
  absl::StrAppend(&state, write_->entity().version(), ";");
  for (const Cell& cell : cells_) {
    if (const auto* integer = std::get_if<int64_t>(&cell)) {
      absl::StrAppend(&state, *integer, ";");
    } else if (std::holds_alternative<Null>(cell)) {
      state += ';';
    } else {
      add(ContentOf(cell));
    }
  }
  return Sha256Hex(state);
}

absl::Status EncodedWrite::Apply(Connection& connection, v1::Entity& result) const {
  const Mapping::Sql& sql = mapping_->sql();
  const std::optional<std::string_view> expected = ExpectedToken(*write_);
  const bool has_token = expected.has_value();
  const std::string token = NewToken();
  ABSL_ASSIGN_OR_RETURN(Statement statement,
                        connection.Query(has_token               ? sql.update
                                         : write_->insert_only() ? sql.insert
                                                                 : sql.upsert));
  int parameter = 0;
  for (const Cell& cell : cells_) ABSL_RETURN_IF_ERROR(statement.Bind(parameter++, cell));
  for (const Cell& cell : std::initializer_list<Cell>{write_->entity().version(), token,
                                                      mapping_->graph_id(), mapping_->shape_id()}) {
    ABSL_RETURN_IF_ERROR(statement.Bind(parameter++, cell));
  }
  if (expected) {
    ABSL_RETURN_IF_ERROR(statement.Bind(parameter, *expected));
  }
  ABSL_RETURN_IF_ERROR(AboutEntity(*mapping_, id(), statement.Step().status()));
  if (sqlite3_changes(connection.handle()) > 0) return ToEntity(token, result);
  absl::Status why =
      ExplainNoChange(connection, *mapping_, id(), partition(), has_token, write_->insert_only());
  if (why.ok()) why = kConstraintViolation("a trigger skipped the write");
  return AboutEntity(*mapping_, id(), why);
}

absl::Status EncodedWrite::ToEntity(std::string_view token, v1::Entity& result) const {
  auto& values = *result.mutable_fields();
  for (size_t i = 0; i < cells_.size(); ++i) {
    const Codec& codec = mapping_->fields()[i].codec;
    ABSL_RETURN_IF_ERROR(codec.Decode(cells_[i], values[codec.name()]));
  }
  result.set_version(write_->entity().version());
  result.set_token(token);
  return absl::OkStatus();
}

size_t EncodedWrite::ResultSize() const {
  constexpr size_t kVersionAndToken = 50;
  constexpr size_t kAroundField = 17;  // Tags and lengths, or tags and a whole integer.
  size_t bytes = kVersionAndToken;
  for (size_t i = 0; i < cells_.size(); ++i) {
    bytes += kAroundField + mapping_->fields()[i].codec.name().size() + ContentOf(cells_[i]).size();
  }
  return bytes;
}

absl::Status DeleteEntity(Connection& connection, const v1::DeleteEntityRequest& request,
                          v1::DeleteEntityResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto mapping, GetMapping(connection, request.entity_name()));
  const std::string& id = request.id();
  const std::string& partition =
      !mapping->partitioned() && IsBlank(request.partition()) ? id : request.partition();
  ABSL_RETURN_IF_ERROR(CheckNotBlank("`id`", id));
  ABSL_RETURN_IF_ERROR(CheckNotBlank("`partition`", partition));
  Cell token = Null{};
  if (request.has_expected_token()) {
    ABSL_RETURN_IF_ERROR(CheckNotBlank("`expected_token`", request.expected_token()));
    token = request.expected_token();
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t deleted,
                        connection.Run(mapping->sql().erase, {id, partition, mapping->graph_id(),
                                                              mapping->shape_id(), token}));
  response.set_deleted(deleted > 0);
  if (deleted > 0) return absl::OkStatus();
  return AboutEntity(*mapping, id,
                     ExplainNoChange(connection, *mapping, id, partition,
                                     request.has_expected_token(), /*insert_only=*/false));
}

}  // namespace inkwell::storage
