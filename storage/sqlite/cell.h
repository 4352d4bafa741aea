#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

namespace inkwell::storage {

struct Null {};
struct BlobView {
  std::string_view bytes;
};

// A view of one value in one of SQLite's five storage classes. Text need not be valid UTF-8.
using Cell = std::variant<Null, int64_t, double, std::string_view, BlobView>;

// The bytes of a text or a blob, and else none.
inline std::string_view ContentOf(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return *text;
  if (const auto* blob = std::get_if<BlobView>(&cell)) return blob->bytes;
  return {};
}

// SQLite takes a null pointer for NULL, whatever the length.
inline const char* NonNullData(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace inkwell::storage
