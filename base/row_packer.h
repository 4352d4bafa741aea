#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.h"
#include "inkwell/v1/value.pb.h"

namespace inkwell {

// Builds v1::PackedRows from rows, a value at a time. They must stay below 2 GiB.
class RowPacker {
 public:
  void BeginRow() { next_column_ = 0; }
  void AddNull();
  void AddInteger(int64_t integer) { AddNumber(v1::PackedColumn::FORM_INTEGER, integer); }
  void AddReal(double real) {
    AddNumber(v1::PackedColumn::FORM_REAL, std::bit_cast<int64_t>(real));
  }
  void AddText(std::string_view utf8) { AddBytes(v1::PackedColumn::FORM_TEXT, utf8); }
  void AddBlob(std::string_view bytes) { AddBytes(v1::PackedColumn::FORM_BLOB, bytes); }
  void AddDecimal(std::string_view digits) { AddBytes(v1::PackedColumn::FORM_DECIMAL, digits); }
  // For a form that has offsets.
  void AddBytes(v1::PackedColumn::Form form, std::string_view bytes) {
    Column& column = NextColumn(bytes.size());
    if (column.form != form) column.Widen(form, count_);
    column.form == form ? column.AppendBytes(bytes) : column.AppendMixed(form, 0, bytes);
  }
  void Add(const v1::Value& value);
  void EndRow() {
    ragged_ |= next_column_ != columns_.size();
    ++count_;
  }

  // After a ColumnFiller has given each column as many values.
  void EndRows(int count) { count_ += count; }

  int count() const { return count_; }
  // About how many bytes the rows take: at least half of that.
  size_t size() const { return size_; }

  // Sets `packed` to the first `count` rows. If rows differ in width, no reader will accept it.
  void Pack(int count, v1::PackedRows& packed) &&;

 private:
  friend class ColumnFiller;

  using Form = v1::PackedColumn::Form;

  struct Column {
    void AppendBytes(std::string_view bytes) {
      data.Append(bytes);
      offsets.AppendNumber(static_cast<int32_t>(data.size()));
    }
    // The `count` rows so far keep their values, in a form that can also hold those of `wanted`.
    void Widen(Form wanted, int count);
    void AppendNull(int row);
    void AppendMixed(Form kind, int64_t number, std::string_view bytes);
    void Pack(int count, v1::PackedColumn& packed) &&;

    Form form = v1::PackedColumn::FORM_NULL;
    std::vector<int> null_rows;
    ByteBuffer offsets;
    ByteBuffer data;
  };

  Column& NextColumn(size_t content) {
    size_ += sizeof(int64_t) + content;
    return next_column_ < columns_.size() ? columns_[next_column_++] : NewColumn();
  }
  Column& NewColumn();

  void AddNumber(Form form, int64_t number) {
    Column& column = NextColumn(0);
    if (column.form != form) column.Widen(form, count_);
    column.form == form ? column.data.AppendNumber(number) : column.AppendMixed(form, number, {});
  }

  std::vector<Column> columns_;
  size_t next_column_ = 0;
  int count_ = 0;
  size_t size_ = 0;
  bool ragged_ = false;
};

}  // namespace inkwell
