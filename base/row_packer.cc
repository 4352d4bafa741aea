#include "base/row_packer.h"

#include <utility>

#include "base/packed_reader.h"

namespace inkwell {
namespace {

template <typename Number>
std::string_view BytesOf(const std::vector<Number>& numbers, size_t count) {
  return {reinterpret_cast<const char*>(numbers.data()), count * sizeof(Number)};
}

}  // namespace

RowPacker::Column& RowPacker::NewColumn() {
  constexpr size_t kFraming = 16;
  size_ += kFraming;
  ragged_ |= count_ > 0;
  ++next_column_;
  return columns_.emplace_back();
}

void RowPacker::AddNull() {
  Column& column = NextColumn(0);
  if (column.form == v1::PackedColumn::FORM_NULL) return;
  column.null_rows.push_back(count_);
  IsNumeric(column.form) ? column.numbers.push_back(0) : column.AppendBytes({});
}

void RowPacker::Add(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
      return AddNull();
    case v1::Value::kInteger:
      return AddInteger(value.integer());
    case v1::Value::kReal:
      return AddReal(value.real());
    case v1::Value::kText:
      return AddText(value.text());
    case v1::Value::kBlob:
      return AddBlob(value.blob());
    case v1::Value::kDecimal:
      return AddDecimal(value.decimal());
    case v1::Value::kGuid:
      return AddBytes(v1::PackedColumn::FORM_GUID, value.guid());
    case v1::Value::kDate:
      return AddBytes(v1::PackedColumn::FORM_DATE, value.date());
    case v1::Value::kInstant:
      return AddBytes(v1::PackedColumn::FORM_INSTANT, value.instant());
    case v1::Value::kLocalTime:
      return AddBytes(v1::PackedColumn::FORM_LOCAL_TIME, value.local_time());
    default:
      return AddBytes(v1::PackedColumn::FORM_MIXED, value.SerializeAsString());
  }
}

void RowPacker::Pack(int count, v1::PackedRows& packed) && {
  packed.Clear();
  packed.set_count(ragged_ ? PackedReader::kRagged : count);
  if (ragged_) return;
  for (Column& column : columns_) std::move(column).Pack(count, *packed.add_columns());
}

void RowPacker::Column::Widen(Form wanted, int count) {
  if (form == v1::PackedColumn::FORM_MIXED) return;
  if (form == v1::PackedColumn::FORM_NULL) {
    form = wanted;
    for (int row = 0; row < count; ++row) null_rows.push_back(row);
    return IsNumeric(form) ? numbers.resize(count) : offsets.resize(count + 1);
  }
  const Column old = std::exchange(
      *this, {.form = v1::PackedColumn::FORM_MIXED, .null_rows = null_rows, .offsets = {0}});
  for (size_t row = 0; row < old.numbers.size(); ++row) AppendMixed(old.form, old.numbers[row], {});
  for (size_t row = 1; row < old.offsets.size(); ++row) {
    const int32_t start = old.offsets[row - 1];
    AppendMixed(old.form, 0, old.data.view().substr(start, old.offsets[row] - start));
  }
}

void RowPacker::Column::AppendMixed(Form kind, int64_t number, std::string_view bytes) {
  v1::Value value;
  SetPackedValue(kind, number, bytes, value);
  AppendBytes(value.SerializeAsString());
}

void RowPacker::Column::Pack(int count, v1::PackedColumn& packed) && {
  packed.set_form(form);
  if (form == v1::PackedColumn::FORM_NULL) return;
  if (!null_rows.empty() && null_rows.front() < count) {
    std::string& bits = *packed.mutable_validity();
    bits.assign((count + 7) / 8, '\xFF');
    for (const int row : null_rows) {
      if (row < count) bits[row / 8] = static_cast<char>(bits[row / 8] & ~(1 << row % 8));
    }
  }
  if (IsNumeric(form)) return packed.set_data(BytesOf(numbers, count));
  packed.set_offsets(BytesOf(offsets, count + 1));
  packed.set_data(std::move(data).Take(offsets[count]));
}

}  // namespace inkwell
