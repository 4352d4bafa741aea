#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "base/byte_buffer.h"
#include "base/packed_reader.h"
#include "base/row_packer.h"

namespace inkwell {

// Adds the values of several rows to one column of a RowPacker, which must have a row already.
// While they are of the column's form, its position stays in registers. Fill each column with as
// many, and then call RowPacker::EndRows.
class ColumnFiller {
 public:
  ColumnFiller(RowPacker& rows, size_t column, int count)
      : rows_(rows), index_(column), count_(count) {
    Open();
  }
  ColumnFiller(const ColumnFiller&) = delete;
  ~ColumnFiller() { Close(); }

  void AddNull() {
    ThroughPacker([&] { rows_.AddNull(); });
  }
  void AddInteger(int64_t integer) { AddNumber(v1::PackedColumn::FORM_INTEGER, integer); }
  void AddReal(double real) {
    AddNumber(v1::PackedColumn::FORM_REAL, std::bit_cast<int64_t>(real));
  }
  void AddText(std::string_view utf8) { AddBytes(v1::PackedColumn::FORM_TEXT, utf8); }
  void AddBlob(std::string_view bytes) { AddBytes(v1::PackedColumn::FORM_BLOB, bytes); }
  void AddDecimal(std::string_view digits) { AddBytes(v1::PackedColumn::FORM_DECIMAL, digits); }
  void Add(const v1::Value& value) {
    ThroughPacker([&] { rows_.Add(value); });
  }

 private:
  using Form = v1::PackedColumn::Form;

  void AddNumber(Form form, int64_t number) {
    if (form != form_) return ThroughPacker([&] { rows_.AddNumber(form, number); });
    data_ = PutNumber(data_, number);
    ++added_;
  }

  void AddBytes(Form form, std::string_view bytes) {
    if (form != form_ || std::ssize(bytes) > data_limit_ - data_) {
      return ThroughPacker([&] { rows_.AddBytes(form, bytes); });
    }
    data_ = PutBytes(data_, bytes);
    offsets_ = PutNumber(offsets_, static_cast<int32_t>(data_ - data_start_));
    ++added_;
  }

  void ThroughPacker(auto add) {
    Close();
    rows_.next_column_ = index_;
    rows_.count_ += added_;
    add();
    rows_.count_ -= added_++;
    Open();
  }

  void Open() {
    RowPacker::Column& column = rows_.columns_[index_];
    const size_t left = count_ - added_;
    form_ = column.form;
    data_ = column.data.Room(IsNumeric(form_) ? left * sizeof(int64_t) : 0);
    offsets_ = column.offsets.Room(IsNumeric(form_) ? 0 : left * sizeof(int32_t));
    data_start_ = column.data.data();
    data_limit_ = data_start_ + column.data.capacity();
  }

  void Close() {
    RowPacker::Column& column = rows_.columns_[index_];
    const size_t data_before = column.data.size();
    const size_t offsets_before = column.offsets.size();
    column.data.EndAt(data_);
    column.offsets.EndAt(offsets_);
    // As RowPacker counts: eight bytes for each value, and its content.
    rows_.size_ += column.data.size() - data_before + 2 * (column.offsets.size() - offsets_before);
  }

  RowPacker& rows_;
  const size_t index_;
  const int count_;
  int added_ = 0;
  Form form_ = v1::PackedColumn::FORM_NULL;
  char* data_ = nullptr;
  char* offsets_ = nullptr;
  const char* data_start_ = nullptr;
  const char* data_limit_ = nullptr;
};

}  // namespace inkwell
