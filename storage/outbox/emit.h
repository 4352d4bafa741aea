// Adding to the outbox, in the open write transaction. Each list of envelopes becomes one entry; an
// empty list changes nothing.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

using Envelopes = google::protobuf::RepeatedPtrField<v1::Envelope>;

// Whether the ids are present, bounded and distinct, and the entry fits a response. The other
// functions take only envelopes that have passed.
absl::Status CheckEnvelopes(const Envelopes& envelopes, const Settings& settings);

// Fails with kEmissionExists if an id was ever used. After a failure, roll back.
absl::Status Emit(Connection& connection, const Envelopes& envelopes);

// Before an entity write: nothing if no id was ever used, or the original token if this is an exact
// retry, with an equal `state_hash` and the same envelopes in order. Else kIdentityConflict.
absl::StatusOr<std::optional<std::string>> FindEmittedWrite(Connection& connection,
                                                            const Envelopes& envelopes,
                                                            std::string_view state_hash);

// After it: as Emit, and keeps for ever what FindEmittedWrite needs.
absl::Status EmitWithWrite(Connection& connection, const Envelopes& envelopes,
                           std::string_view state_hash, std::string_view token);

}  // namespace inkwell::storage
