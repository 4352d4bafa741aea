#include "storage/entities/batch.h"

#include "storage/entities/registry.h"
#include "storage/outbox/emit.h"

namespace inkwell::storage {

absl::Status EntityBatch::Prepare(std::shared_ptr<const Mapping> mapping) {
  items_.clear();
  mapping_ = nullptr;
  result_bytes_ = 0;
  ABSL_RETURN_IF_ERROR(WithCommitted(0, Encode(*mapping)));
  mapping_ = std::move(mapping);
  return absl::OkStatus();
}

absl::Status EntityBatch::Encode(const Mapping& mapping) {
  if (!v1::UpsertEntitiesRequest::Atomicity_IsValid(request_.atomicity())) {
    return kInvalidRequest("`atomicity` has an unknown value");
  }
  const uint32_t limit = mapping.definition().batch_limit();
  if (std::cmp_greater(request_.writes_size(), limit)) {
    return kBatchTooLarge("the batch has ", request_.writes_size(),
                          " writes, and the `batch_limit` of ", mapping.name(), " is ", limit);
  }
  items_.reserve(request_.writes_size());
  for (int i = 0; i < request_.writes_size(); ++i) {
    ABSL_RETURN_IF_ERROR(AtWrite(i, EncodeOne(mapping, request_.writes(i))));
  }
  return absl::OkStatus();
}

absl::Status EntityBatch::EncodeOne(const Mapping& mapping, const v1::EntityWrite& write) {
  ABSL_ASSIGN_OR_RETURN(EncodedWrite encoded, EncodedWrite::For(mapping, write));
  if (request_.atomicity() == v1::UpsertEntitiesRequest::ATOMICITY_SAME_PARTITION &&
      !items_.empty() && encoded.partition() != items_[0].write.partition()) {
    return kInvalidRequest("ATOMICITY_SAME_PARTITION, but its partition is not the first write's");
  }
  ABSL_RETURN_IF_ERROR(CheckEnvelopes(write.emit(), settings_));
  result_bytes_ += encoded.ResultSize();
  std::string state_hash = write.emit().empty() ? "" : encoded.StateHash();
  items_.push_back({std::move(encoded), std::move(state_hash)});
  return absl::OkStatus();
}

absl::Status EntityBatch::Apply(Connection& connection, size_t max_response_bytes,
                                v1::UpsertEntitiesResponse& response, absl::Status& stopped) {
  constexpr int kWritesBetweenChecks = 16;
  stopped = absl::OkStatus();
  rows_changed_ = 0;
  ABSL_ASSIGN_OR_RETURN(auto current, GetMapping(connection, request_.entity_name()));
  if (!mapping_ || mapping_->stored() != current->stored()) {
    ABSL_RETURN_IF_ERROR(Prepare(std::move(current)));
  }
  if (items_.size() > 1 && result_bytes_ > max_response_bytes) {
    return WithCommitted(0, PastLimit(kResponseTooLarge, "the entities do not fit one response",
                                      "max-response-size", max_response_bytes));
  }
  for (int i = 0; i < request_.writes_size(); ++i) {
    if ((i + 1) % kWritesBetweenChecks == 0) {
      ABSL_RETURN_IF_ERROR(WithCommitted(0, connection.CheckSupervision()));
    }
    v1::Entity& result = *response.add_entities();
    if (atomic()) {
      ABSL_RETURN_IF_ERROR(AtWrite(i, ApplyOne(connection, i, result)));
      continue;
    }
    const absl::Status status = AtWrite(i, Atomically(connection, [&]() -> absl::Status {
                                          ABSL_RETURN_IF_ERROR(ApplyOne(connection, i, result));
                                          return connection.CheckDeferredKeys();
                                        }));
    if (status.ok()) continue;
    // SQLite has undone the earlier writes too, or the call must end without changes.
    if (!connection.in_transaction() || !connection.CheckSupervision().ok()) {
      return WithCommitted(0, status);
    }
    stopped = WithCommitted(i, status);
    return absl::OkStatus();
  }
  response.set_replayed(!items_.empty() && rows_changed_ == 0);
  return absl::OkStatus();
}

absl::Status EntityBatch::ApplyOne(Connection& connection, int index, v1::Entity& result) {
  const auto& [write, state_hash] = items_[index];
  const Envelopes& envelopes = request_.writes(index).emit();
  if (!envelopes.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> original_token,
                          FindEmittedWrite(connection, envelopes, state_hash));
    if (original_token) return write.ToEntity(*original_token, result);
  }
  ABSL_RETURN_IF_ERROR(write.Apply(connection, result));
  ++rows_changed_;
  if (envelopes.empty()) return absl::OkStatus();
  return EmitWithWrite(connection, envelopes, state_hash, result.token());
}

absl::Status EntityBatch::AtWrite(int index, const absl::Status& status) const {
  if (status.ok()) return status;
  return WithMetadata(
      request_.writes_size() == 1 ? status : WithContext(status, absl::StrCat("write ", index)),
      "write", index);
}

absl::Status EntityBatch::WithCommitted(int count, const absl::Status& status) const {
  if (status.ok() || atomic()) return status;
  return WithMetadata(
      WithContext(status, absl::StrCat(count, " of ", request_.writes_size(), " writes committed")),
      "committed", count);
}

}  // namespace inkwell::storage
