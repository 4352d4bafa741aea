#include "storage/sqlite/error_position.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "storage/errors.h"

namespace inkwell::storage {

absl::Status WithPosition(const absl::Status& status, std::string_view sql, int offset) {
  if (!kInvalidSql.Is(status)) return status;
  v1::Error error = ToError(status);
  if (error.message() == "incomplete input") offset = static_cast<int>(sql.size());
  if (offset < 0 || std::cmp_greater(offset, sql.size())) return status;
  const std::string_view before = sql.substr(0, offset);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const auto line = 1 + std::ranges::count(before, '\n');
  const auto column =
      1 + std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character);
  absl::StrAppend(error.mutable_message(), " (line ", line, ", column ", column, ")");
  return WithMetadata(WithMetadata(ToStatus(error), "offset", offset), "line", line);
}

}  // namespace inkwell::storage
