#include "base/row_wire.h"

namespace inkwell {
namespace {

// Takes the common kinds itself, and leaves the others to protobuf.
bool ParseValue(std::string_view bytes, v1::Value& value) {
  std::string_view rest = bytes;
  wire::Field field;
  const uint32_t only_tag = wire::TakeField(rest, field) && rest.empty() ? field.tag : 0;
  if (only_tag == wire::kInteger) {
    value.set_integer(static_cast<int64_t>(field.varint >> 1 ^ (0 - (field.varint & 1))));
  } else if (only_tag == wire::kText) {
    value.mutable_text()->assign(field.content);
  } else if (only_tag == wire::kReal) {
    uint64_t bits = 0;
    (void)google::protobuf::io::CodedInputStream::ReadLittleEndian64FromArray(
        reinterpret_cast<const uint8_t*>(field.content.data()), &bits);
    value.set_real(std::bit_cast<double>(bits));
  } else {
    if (!value.ParseFromString(bytes)) return false;
    // The setters above would pass them on to the values of later rows.
    if (!value.unknown_fields().empty()) value.mutable_unknown_fields()->Clear();
  }
  return true;
}

}  // namespace

[[gnu::flatten]] bool ParseRow(std::string_view bytes, v1::Row& row) {
  auto& values = *row.mutable_values();
  int count = 0;
  for (wire::Field field; wire::TakeNext(bytes, wire::kValue, field); ++count) {
    v1::Value& value = count < values.size() ? values[count] : *values.Add();
    if (!ParseValue(field.content, value)) return false;
  }
  while (values.size() > count) values.RemoveLast();
  return bytes.empty();
}

}  // namespace inkwell
