#pragma once

#include <absl/status/statusor.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "inkwell/v1/value.pb.h"

namespace inkwell {

inline bool IsNumeric(v1::PackedColumn::Form form) {
  return form == v1::PackedColumn::FORM_INTEGER || form == v1::PackedColumn::FORM_REAL;
}

// Reads v1::PackedRows, which must outlive it, a row at a time.
class PackedReader {
 public:
  // The `count` of rows that differed in width.
  static constexpr int kRagged = -1;

  // Its readers trust the buffers, which Check or Open must have passed.
  struct Column {
    explicit Column(const v1::PackedColumn& from)
        : form(from.form()),
          validity(from.validity()),
          offsets(from.offsets()),
          data(from.data()) {}

    absl::Status Check(int count) const;
    absl::Status CheckElements(int count) const;
    bool IsNull(int row) const {
      return form == v1::PackedColumn::FORM_NULL ||
             (!validity.empty() && (validity[row / 8] >> row % 8 & 1) == 0);
    }
    int64_t BitsAt(int row) const { return NumberAt<int64_t>(data, row); }
    uint32_t OffsetAt(size_t row) const { return NumberAt<uint32_t>(offsets, row); }
    std::string_view BytesAt(int row) const {
      return {data.data() + OffsetAt(row), OffsetAt(row + size_t{1}) - OffsetAt(row)};
    }
    void Read(int row, v1::Value& value) const;

    v1::PackedColumn::Form form;
    std::string_view validity;
    std::string_view offsets;
    std::string_view data;
  };

  PackedReader() = default;

  // Checks all of the buffers. The message of a failure names the column and the fault.
  static absl::StatusOr<PackedReader> Open(const v1::PackedRows& packed);

  // Of a column that a RowPacker has made, with one row or more.
  static v1::Value FirstValue(const v1::PackedColumn& column);

  int count() const { return count_; }
  const std::vector<Column>& columns() const { return columns_; }

  // Sets `row`, reusing the memory of its values.
  void Read(int index, v1::Row& row) const;

 private:
  template <typename Number>
  static Number NumberAt(std::string_view buffer, size_t index) {
    static_assert(std::endian::native == std::endian::little);
    Number number;
    std::memcpy(&number, &buffer[index * sizeof(Number)], sizeof(Number));
    return number;
  }

  int count_ = 0;
  std::vector<Column> columns_;
};

// Sets `value` from one element of a column: its `number` or its `bytes`, as the form has it.
void SetPackedValue(v1::PackedColumn::Form form, int64_t number, std::string_view bytes,
                    v1::Value& value);

}  // namespace inkwell
