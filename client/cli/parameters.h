#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <string_view>

#include "inkwell/v1/statement.pb.h"

namespace inkwell::cli {

inline constexpr std::string_view kParameterTypes =
    "text, int, real, blob, bool, decimal, guid, date, instant, null or result";
inline constexpr std::string_view kColumnTypes =
    "text, int, blob, bool, decimal, guid, date or instant";

// Parses NAME=TEXT or NAME:TYPE=VALUE. The binding's name has no ":", "@" or "$".
absl::StatusOr<v1::Binding> ParseParameter(std::string_view argument);

// Parses NAME:TYPE into a contract that allows NULL.
absl::StatusOr<v1::Contract> ParseColumn(std::string_view argument);

// The named parameters in `sql`, without their prefixes. Describe cannot tell, because a statement
// may need a table that an earlier one of the same request creates.
absl::flat_hash_set<std::string_view> ParameterNames(std::string_view sql);

}  // namespace inkwell::cli
