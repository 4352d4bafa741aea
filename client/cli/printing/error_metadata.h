#pragma once

#include <absl/strings/numbers.h>

#include <optional>
#include <string_view>

#include "inkwell/v1/error.pb.h"

namespace inkwell::cli {

inline std::optional<size_t> NumberInMetadata(const v1::Error& error, std::string_view key) {
  const auto entry = error.metadata().find(key);
  size_t number = 0;
  if (entry == error.metadata().end() || !absl::SimpleAtoi(entry->second, &number)) return {};
  return number;
}

}  // namespace inkwell::cli
