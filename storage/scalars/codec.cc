#include "storage/scalars/codec.h"

#include <absl/functional/overload.h>

#include <cmath>

#include "proto/support/text.h"
#include "storage/errors.h"

namespace inkwell::storage {

absl::StatusOr<Cell> Encode(const v1::Value& value, std::string& /*scratch*/) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
      return Null{};
    case v1::Value::kInteger:
      return value.integer();
    case v1::Value::kReal:
      if (std::isnan(value.real())) return kInvalidValue("SQLite would store NaN as NULL");
      return value.real();
    case v1::Value::kText:
      return std::string_view(value.text());
    case v1::Value::kBlob:
      return BlobView{value.blob()};
    case v1::Value::kMalformedText:
      return kInvalidValue("malformed_text is for results only; bind the bytes as a blob");
    case v1::Value::KIND_NOT_SET:
      return kInvalidValue("the value is unset; set `null` for NULL");
    default:
      return kUnimplemented("exact kinds");
  }
}

void Decode(const Cell& cell, v1::Value& value) {
  std::visit(absl::Overload{
                 [&](Null) { value.set_null(google::protobuf::NULL_VALUE); },
                 [&](int64_t integer) { value.set_integer(integer); },
                 [&](double real) { value.set_real(real); },
                 [&](std::string_view text) {
                   IsUtf8(text) ? value.set_text(text) : value.set_malformed_text(text);
                 },
                 [&](BlobView blob) { value.set_blob(blob.bytes); },
             },
             cell);
}

}  // namespace inkwell::storage
