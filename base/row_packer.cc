#include "base/row_packer.h"

#include <utility>

#include "base/packed_reader.h"

namespace inkwell {

RowPacker::Column& RowPacker::NewColumn() {
  constexpr size_t kFraming = 16;
  size_ += kFraming;
  ragged_ |= count_ > 0;
  ++next_column_;
  return columns_.emplace_back();
}

void RowPacker::AddNull() {
  Column& column = NextColumn(0);
  if (column.form != v1::PackedColumn::FORM_NULL) column.AppendNull(count_);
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
    if (!IsNumeric(form)) offsets.AppendNumber<int32_t>(0);
    for (int row = 0; row < count; ++row) AppendNull(row);
    return;
  }
  v1::PackedColumn so_far;
  Column mixed{.form = v1::PackedColumn::FORM_MIXED, .null_rows = null_rows};
  std::exchange(*this, std::move(mixed)).Pack(count, so_far);
  offsets.AppendNumber<int32_t>(0);
  const PackedReader::Column old(so_far);
  for (int row = 0; row < count; ++row) {
    IsNumeric(old.form) ? AppendMixed(old.form, old.BitsAt(row), {})
                        : AppendMixed(old.form, 0, old.BytesAt(row));
  }
}

void RowPacker::Column::AppendNull(int row) {
  null_rows.push_back(row);
  IsNumeric(form) ? data.AppendNumber<int64_t>(0) : AppendBytes({});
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
  if (IsNumeric(form)) return packed.set_data(std::move(data).Take(count * sizeof(int64_t)));
  packed.set_offsets(std::move(offsets).Take((count + 1) * sizeof(int32_t)));
  packed.set_data(std::move(data).Take(PackedReader::Column(packed).OffsetAt(count)));
}

}  // namespace inkwell
