#include "base/packed_reader.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <simdutf.h>

#include <bit>
#include <utility>

#include "base/text.h"

namespace inkwell {
namespace {

absl::Status ExpectBufferSize(std::string_view name, std::string_view buffer, size_t size) {
  if (buffer.size() == size) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("`", name, "` has ", buffer.size(), " bytes, and must have ", size));
}

}  // namespace

absl::StatusOr<PackedReader> PackedReader::Open(const v1::PackedRows& packed) {
  if (packed.count() < 0) {
    return absl::InvalidArgumentError("the rows differ in width, or their `count` is negative");
  }
  PackedReader reader;
  reader.count_ = packed.count();
  reader.columns_.reserve(packed.columns_size());
  for (const v1::PackedColumn& from : packed.columns()) {
    const Column column(from);
    if (const absl::Status status = column.Check(packed.count()); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("column ", reader.columns_.size(), ": ", status.message()));
    }
    reader.columns_.push_back(column);
  }
  return reader;
}

v1::Value PackedReader::FirstValue(const v1::PackedColumn& column) {
  v1::Value value;
  Column(column).Read(0, value);
  return value;
}

absl::Status PackedReader::Column::Check(int count) const {
  const size_t rows = count;
  if (form == v1::PackedColumn::FORM_UNSPECIFIED || !v1::PackedColumn::Form_IsValid(form)) {
    return absl::InvalidArgumentError(absl::StrCat("its `form`, ", form, ", is not a known one"));
  }
  if (!validity.empty()) {
    ABSL_RETURN_IF_ERROR(ExpectBufferSize("validity", validity, (rows + 7) / 8));
  }
  if (form == v1::PackedColumn::FORM_NULL || IsNumeric(form)) {
    ABSL_RETURN_IF_ERROR(ExpectBufferSize("offsets", offsets, 0));
    return ExpectBufferSize("data", data, IsNumeric(form) ? rows * sizeof(int64_t) : 0);
  }
  ABSL_RETURN_IF_ERROR(ExpectBufferSize("offsets", offsets, (rows + 1) * sizeof(int32_t)));
  for (size_t i = 0, previous = 0; i <= rows; ++i) {
    const size_t offset = OffsetAt(i);
    if (offset < std::exchange(previous, offset) || offset > data.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("offset ", i, " lies before the previous one, or outside `data`"));
    }
  }
  return form == v1::PackedColumn::FORM_BLOB ? absl::OkStatus() : CheckElements(count);
}

absl::Status PackedReader::Column::CheckElements(int count) const {
  const bool mixed = form == v1::PackedColumn::FORM_MIXED;
  if (!mixed && simdutf::validate_ascii(data.data(), data.size())) return absl::OkStatus();
  // A part of valid UTF-8 is valid unless it starts or ends inside a character.
  const bool all_is_utf8 = !mixed && IsUtf8(data);
  const auto is_boundary = [&](int index) {
    const size_t offset = OffsetAt(index);
    return offset == data.size() || (data[offset] & 0xC0) != 0x80;
  };
  v1::Value value;
  for (int row = 0; row < count; ++row) {
    if ((all_is_utf8 && is_boundary(row) && is_boundary(row + 1)) || IsNull(row)) continue;
    if (mixed ? value.ParseFromString(BytesAt(row)) : IsUtf8(BytesAt(row))) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("row ", row, mixed ? " is not a well-formed Value" : " is not valid UTF-8"));
  }
  return absl::OkStatus();
}

void PackedReader::Column::Read(int row, v1::Value& value) const {
  if (IsNull(row)) return value.set_null(google::protobuf::NULL_VALUE);
  IsNumeric(form) ? SetPackedValue(form, BitsAt(row), {}, value)
                  : SetPackedValue(form, 0, BytesAt(row), value);
}

[[gnu::flatten]] void PackedReader::Read(int index, v1::Row& row) const {
  auto& values = *row.mutable_values();
  while (std::cmp_greater(values.size(), columns_.size())) values.RemoveLast();
  for (int i = 0; const Column& column : columns_) {
    column.Read(index, i < values.size() ? values[i] : *values.Add());
    ++i;
  }
}

void SetPackedValue(v1::PackedColumn::Form form, int64_t number, std::string_view bytes,
                    v1::Value& value) {
  switch (form) {
    case v1::PackedColumn::FORM_INTEGER:
      return value.set_integer(number);
    case v1::PackedColumn::FORM_REAL:
      return value.set_real(std::bit_cast<double>(number));
    case v1::PackedColumn::FORM_TEXT:
      value.mutable_text()->assign(bytes);
      return;
    case v1::PackedColumn::FORM_BLOB:
      return value.set_blob(bytes);
    case v1::PackedColumn::FORM_DECIMAL:
      return value.set_decimal(bytes);
    case v1::PackedColumn::FORM_GUID:
      return value.set_guid(bytes);
    case v1::PackedColumn::FORM_DATE:
      return value.set_date(bytes);
    case v1::PackedColumn::FORM_INSTANT:
      return value.set_instant(bytes);
    case v1::PackedColumn::FORM_LOCAL_TIME:
      return value.set_local_time(bytes);
    default:
      if (!value.ParseFromString(bytes)) value.Clear();
      // The setters above would pass them on to the values of later rows.
      if (!value.unknown_fields().empty()) value.mutable_unknown_fields()->Clear();
  }
}

}  // namespace inkwell
