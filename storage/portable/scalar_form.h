// The `scalar` form of a document: one value under the contract of its own kind.
#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string_view>

#include "inkwell/v1/value.pb.h"
#include "storage/portable/json_tree.h"
#include "storage/portable/json_writer.h"

namespace inkwell::storage {

absl::Status WriteScalarValue(const v1::Value& scalar, JsonWriter& out);

// The scalar, if any, that is stored as `stored`, the normal form of the portable `value`.
std::optional<v1::Value> AsScalar(JsonValue value, std::string_view stored);

}  // namespace inkwell::storage
