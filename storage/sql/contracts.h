// The contracts of a statement's parameters and result columns.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>
#include <vector>

#include "storage/scalars/codec.h"
#include "storage/sqlite/statement.h"

namespace inkwell::storage {

using Contracts = google::protobuf::RepeatedPtrField<v1::Contract>;

// `status` with the name in its message and its metadata. `what` is "parameter" or "column".
absl::Status About(std::string_view what, std::string_view name, const absl::Status& status);

absl::StatusOr<std::vector<Codec>> MakeCodecs(std::string_view what, const Contracts& contracts);

// For each column of `statement`, the codec of its name or null. Every codec, whether of the
// template or of the request, must name a column that no other names.
absl::StatusOr<std::vector<const Codec*>> MatchColumns(const Statement& statement,
                                                       std::span<const Codec> of_template,
                                                       std::span<const Codec> of_request);

// Reads a value of a result column with the codec that it was matched with. A failure names it.
absl::Status DecodeColumn(const Statement& statement, int index, const Codec& codec,
                          const Cell& cell, v1::Value& value);

}  // namespace inkwell::storage
