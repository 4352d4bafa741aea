// Reads the rows of one leaf page of a table; see https://sqlite.org/fileformat2.html.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/sqlite/cell.h"

namespace inkwell::storage {

// Where a result column comes from.
struct StoredField {
  static constexpr int kRowid = -1;

  int index = kRowid;    // In the record.
  bool is_real = false;  // A REAL column stores a whole number as an integer.
};

// It reads only what is ordinary, and trusts no byte of the page.
class TableLeaf {
  struct Value {
    uint32_t type;
    uint32_t offset;  // In the page.
  };

 public:
  // A view of one field of every row.
  struct Column {
    inline Cell operator[](int row) const;

    const int64_t* rowids = nullptr;  // If it is these.
    const char* page = nullptr;
    const Value* values = nullptr;
    size_t stride = 0;
    bool is_real = false;
  };

  // `fields` must not be empty.
  explicit TableLeaf(std::vector<StoredField> fields);

  // Copies `page`. False if it is no table's leaf, or has a row that only SQLite should read: one
  // that may continue on another page, lacks a field, holds a NaN or is damaged.
  bool Open(std::string_view page);

  // These are valid from a successful Open until the next. There is at least one row.
  std::span<const int64_t> rowids() const { return rowids_; }
  std::span<const Column> columns() const { return columns_; }

 private:
  // Those from 1 to 6 are integers. From kEmptyBlob on, blobs and texts alternate as they grow.
  enum SerialType : uint8_t { kNull = 0, kReal = 7, kZero = 8, kOne = 9, kEmptyBlob = 12 };

  static size_t SizeOf(uint64_t type) {
    static constexpr uint8_t kSizes[kEmptyBlob] = {0, 1, 2, 3, 4, 6, 8, 8};
    return type < kEmptyBlob ? kSizes[type] : (type - kEmptyBlob) / 2;
  }

  template <typename Number>
  static Number BigEndianAt(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return std::byteswap(number);
  }

  static bool LocateValues(const char* page, size_t start, size_t size, std::span<Value> values);

  const std::vector<StoredField> fields_;
  const size_t width_;  // How many values of a record there are up to the last that a field needs.
  std::string page_;    // With padding, so that a number can be read before its end is known.
  std::vector<int64_t> rowids_;
  std::vector<Value> values_;  // Row after row.
  std::vector<Column> columns_;
};

// Inline, so that a scan never builds the variant.
[[gnu::always_inline]] inline Cell TableLeaf::Column::operator[](int row) const {
  if (rowids != nullptr) return rowids[row];
  const auto [type, offset] = values[row * stride];
  const char* const bytes = page + offset;
  if (type >= kEmptyBlob) {
    const std::string_view content(bytes, SizeOf(type));
    if (type % 2 == 0) return BlobView{content};
    return content;
  }
  if (type == kNull) return Null{};
  if (type == kReal) return std::bit_cast<double>(BigEndianAt<uint64_t>(bytes));
  const int64_t whole =
      type < kReal ? BigEndianAt<int64_t>(bytes) >> (64 - 8 * SizeOf(type)) : type - kZero;
  if (is_real) return static_cast<double>(whole);
  return whole;
}

}  // namespace inkwell::storage
