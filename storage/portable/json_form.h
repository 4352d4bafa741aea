// The `json` form of a document: plain JSON under the contract "any JSON".
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "storage/portable/json_tree.h"
#include "storage/portable/json_writer.h"

namespace inkwell::storage {

absl::StatusOr<JsonTree> ParsePlainJson(std::string_view text);

absl::Status WritePlainValue(JsonValue plain, JsonWriter& out);

// The plain JSON, if any, that is stored as `stored`, the normal form of the portable `value`.
std::optional<std::string> AsPlainJson(JsonValue value, std::string_view stored);

}  // namespace inkwell::storage
