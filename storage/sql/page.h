#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <utility>

#include "base/error.h"
#include "base/row_wire.h"
#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage {

// About how much one message of a stream holds.
inline constexpr size_t kStreamMessageSize = 128 * kKiB;

inline absl::Status RowTooLarge(size_t limit) {
  return PastLimit(kValueTooLarge, "a result row is too large", "max-value-size", limit);
}

// Gives `rows`, a RowWriter or a RowPacker, a message's worth from the current row on, and calls
// `keep` after each that belongs in it. `Source` has Next and WriteRow as Cursor does, and `on_row`
// is what Next last said.
template <typename Source>
[[gnu::flatten]] absl::Status AddPageOfRows(Source& source, bool& on_row, auto& rows, auto keep) {
  size_t size = rows.size();
  for (bool first = true; on_row && (first || size < kStreamMessageSize); first = false) {
    ABSL_RETURN_IF_ERROR(source.WriteRow(rows));
    // A large row travels alone, so that it fits a client's limit if anything can.
    if (!first && rows.size() - size > kStreamMessageSize) break;
    if constexpr (requires { source.WriteRowsAhead(rows); }) {
      ABSL_RETURN_IF_ERROR(source.WriteRowsAhead(rows));
    }
    size = rows.size();
    keep();
    ABSL_ASSIGN_OR_RETURN(on_row, source.Next());
  }
  return absl::OkStatus();
}

// One message of a stream: `header`, then such rows.
template <typename Source>
absl::StatusOr<std::string> FillPage(std::string header, Source& source, bool& on_row) {
  RowWriter rows(std::move(header), kStreamMessageSize + 4 * kKiB);
  size_t size = rows.size();
  ABSL_RETURN_IF_ERROR(AddPageOfRows(source, on_row, rows, [&] { size = rows.size(); }));
  return std::move(rows).Take(size);
}

}  // namespace inkwell::storage
