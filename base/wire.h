// Reads protobuf's wire format a field at a time, for the messages that are too frequent or too
// large to build. A caller acts on the tags that it knows, and so skips what a newer peer adds.
#pragma once

#include <cstdint>
#include <string_view>

namespace inkwell::wire {

enum Type : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kLengthDelimited = 2,
  kStartGroup = 3,
  kEndGroup = 4,
  kFixed32 = 5,
};

// For fields up to 15.
constexpr uint8_t Tag(int field, Type type) { return field << 3 | type; }

struct Field {
  int number() const { return static_cast<int>(tag >> 3); }
  Type type() const { return static_cast<Type>(tag & 7); }

  uint32_t tag = 0;
  uint64_t varint = 0;       // The value of a kVarint.
  std::string_view content;  // The bytes of a kLengthDelimited, a kFixed64 or a kFixed32.
};

namespace internal {

inline constexpr size_t kMaxVarintBytes = 10;
inline constexpr size_t kMaxTagOrSizeBytes = 5;

inline bool TakeVarint(std::string_view& bytes, size_t max_bytes, uint64_t& number) {
  number = 0;
  for (size_t i = 0; i < bytes.size() && i < max_bytes; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    number |= uint64_t{byte & 0x7FU} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return true;
    }
  }
  return false;
}

inline bool TakeBytes(std::string_view& bytes, uint64_t size, std::string_view& taken) {
  if (size > bytes.size()) return false;
  taken = {bytes.data(), size};
  bytes.remove_prefix(size);
  return true;
}

// Takes a tag and its value. The start and the end of a group have no value.
[[gnu::always_inline]] inline bool TakeTagAndValue(std::string_view& bytes, Field& field) {
  uint64_t number = 0;
  if (!TakeVarint(bytes, kMaxTagOrSizeBytes, number)) return false;
  field.tag = static_cast<uint32_t>(number);
  if (field.number() == 0) return false;
  if (field.type() == kLengthDelimited) {
    return TakeVarint(bytes, kMaxTagOrSizeBytes, number) && TakeBytes(bytes, number, field.content);
  }
  if (field.type() == kVarint) return TakeVarint(bytes, kMaxVarintBytes, field.varint);
  if (field.type() == kFixed64) return TakeBytes(bytes, sizeof(uint64_t), field.content);
  if (field.type() == kFixed32) return TakeBytes(bytes, sizeof(uint32_t), field.content);
  return field.type() == kStartGroup || field.type() == kEndGroup;
}

// How many of `bytes` belong to the group `number`, whose start has been taken. Zero if malformed.
size_t RestOfGroup(std::string_view bytes, int number);

}  // namespace internal

// Removes the first field of `message`. False, with `message` unchanged, if there is none or it is
// malformed.
[[gnu::always_inline]] inline bool TakeField(std::string_view& message, Field& field) {
  std::string_view rest = message;
  if (!internal::TakeTagAndValue(rest, field) || field.type() == kEndGroup) return false;
  if (field.type() == kStartGroup) [[unlikely]] {
    const size_t size = internal::RestOfGroup(rest, field.number());
    if (size == 0) return false;
    rest.remove_prefix(size);
  }
  message = rest;
  return true;
}

// Removes the fields of `message` up to and with the first that has `tag`. False if there is none:
// `message` is then empty, unless it is malformed.
[[gnu::always_inline]] inline bool TakeNext(std::string_view& message, uint32_t tag, Field& field) {
  while (TakeField(message, field)) {
    if (field.tag == tag) return true;
  }
  return false;
}

}  // namespace inkwell::wire
