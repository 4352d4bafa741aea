#include "storage/sqlite/table_leaf.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace inkwell::storage {
namespace {

constexpr char kTableLeafType = 0x0D;
constexpr size_t kRowCountOffset = 3;
constexpr size_t kLeafHeaderSize = 8;
constexpr size_t kLeastPageSize = 512;
constexpr size_t kLongestVarint = 9;
constexpr size_t kPagePadding = 3 * kLongestVarint;

// A record stays on its page if it leaves 35 usable bytes, and a file may reserve 255 of each page.
constexpr size_t kLeftByWholeRecord = 35 + 255;

uint64_t TakeVarint(const char* page, size_t& at) {
  uint64_t number = 0;
#pragma GCC unroll 3
  for (size_t i = 1; i < kLongestVarint; ++i) {
    const auto byte = static_cast<uint8_t>(page[at++]);
    number = number << 7 | (byte & 0x7F);
    if (byte < 0x80) [[likely]]
      return number;
  }
  return number << 8 | static_cast<uint8_t>(page[at++]);
}

}  // namespace

TableLeaf::TableLeaf(std::vector<StoredField> fields)
    : fields_(std::move(fields)),
      width_(std::ranges::max(fields_, {}, &StoredField::index).index + 1) {}

[[gnu::flatten]] bool TableLeaf::Open(std::string_view page) {
  if (page.size() < kLeastPageSize || page.front() != kTableLeafType) return false;
  const size_t rows = BigEndianAt<uint16_t>(&page[kRowCountOffset]);
  // A row takes two bytes that say where it starts, and at least one for each value.
  if (rows == 0 || kLeafHeaderSize + rows * (sizeof(uint16_t) + width_) > page.size()) return false;
  page_.assign(page).append(kPagePadding, '\0');
  rowids_.resize(rows);
  values_.resize(rows * width_);
  const char* const bytes = page_.data();
  int64_t* const rowids = rowids_.data();
  std::span<Value> values(values_.data(), width_);
  for (size_t row = 0; row < rows; ++row, values = {values.end(), values.size()}) {
    size_t at = BigEndianAt<uint16_t>(bytes + kLeafHeaderSize + row * sizeof(uint16_t));
    if (at >= page.size()) return false;
    const uint64_t size = TakeVarint(bytes, at);
    rowids[row] = static_cast<int64_t>(TakeVarint(bytes, at));
    if (size > page.size() - kLeftByWholeRecord || at + size > page.size() ||
        !LocateValues(bytes, at, size, values)) {
      return false;
    }
  }
  columns_.clear();
  for (const auto [index, is_real] : fields_) {
    columns_.push_back(index == StoredField::kRowid
                           ? Column{rowids}
                           : Column{nullptr, bytes, &values_[index], width_, is_real});
  }
  return std::ranges::adjacent_find(rowids_, std::greater_equal()) == rowids_.end();
}

// A record is the size of its header, the rest of that with a type for each value, and the values.
bool TableLeaf::LocateValues(const char* page, size_t start, size_t size, std::span<Value> values) {
  size_t at = start;
  const uint64_t header_size = TakeVarint(page, at);
  if (header_size > size) return false;
  const size_t header_end = start + header_size;
  size_t offset = header_end;
  for (Value& value : values) {
    if (at >= header_end) return false;
    const uint64_t type = TakeVarint(page, at);
    value = {static_cast<uint32_t>(type), static_cast<uint32_t>(offset)};
    offset += SizeOf(type);
    if (offset > start + size || (type > kOne && type < kEmptyBlob)) return false;
    if (type == kReal &&
        std::isnan(std::bit_cast<double>(BigEndianAt<uint64_t>(page + value.offset)))) {
      return false;
    }
  }
  return at < header_end || (at == header_end && offset == start + size);
}

}  // namespace inkwell::storage
