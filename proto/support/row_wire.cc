#include "proto/support/row_wire.h"

namespace inkwell {
namespace {

bool TakeVarint(std::string_view& bytes, uint64_t& number) {
  number = 0;
  for (size_t i = 0; i < bytes.size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    number |= uint64_t{byte & 0x7FU} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return true;
    }
  }
  return false;
}

// Takes the common kinds itself, and leaves the others to protobuf.
bool ParseValue(std::string_view bytes, v1::Value& value) {
  if (bytes.empty()) return value.ParseFromString(bytes);
  const auto tag = static_cast<uint8_t>(bytes.front());
  std::string_view rest = bytes.substr(1);
  uint64_t number = 0;
  if (tag == wire::kInteger && TakeVarint(rest, number) && rest.empty()) {
    value.set_integer(static_cast<int64_t>(number >> 1 ^ (0 - (number & 1))));
  } else if (tag == wire::kText && TakeVarint(rest, number) && number == rest.size()) {
    value.mutable_text()->assign(rest);
  } else if (tag == wire::kReal && rest.size() == sizeof number) {
    (void)google::protobuf::io::CodedInputStream::ReadLittleEndian64FromArray(
        reinterpret_cast<const uint8_t*>(rest.data()), &number);
    value.set_real(std::bit_cast<double>(number));
  } else {
    return value.ParseFromString(bytes);
  }
  return true;
}

}  // namespace

bool TakeField(std::string_view& message, uint8_t& tag, std::string_view& content) {
  if (message.empty()) return false;
  tag = message.front();
  std::string_view rest = message.substr(1);
  uint64_t size = 0;
  if ((tag & 0x87) != wire::kLengthDelimited || !TakeVarint(rest, size) || size > rest.size()) {
    return false;
  }
  content = rest.substr(0, size);
  message = rest.substr(size);
  return true;
}

[[gnu::flatten]] bool ParseRow(std::string_view bytes, v1::Row& row) {
  auto& values = *row.mutable_values();
  int count = 0;
  for (std::string_view rest = bytes, content; !rest.empty(); ++count) {
    uint8_t tag = 0;
    if (!TakeField(rest, tag, content) || tag != wire::kValue) return row.ParseFromString(bytes);
    if (!ParseValue(content, count < values.size() ? values[count] : *values.Add())) return false;
  }
  while (values.size() > count) values.RemoveLast();
  return true;
}

}  // namespace inkwell
