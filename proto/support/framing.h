// PipelineRequest and PipelineResponse are each one repeated message in field 1. Both ends read
// and write the elements one at a time, so that a malformed call fails alone and none is copied.
#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inkwell {

inline constexpr uint8_t kElementTag = (1 << 3) | 2;  // Field 1, length-delimited.

// Appends `element` to the serialised message in `out`.
inline void AppendElement(const google::protobuf::MessageLite& element, std::string& out) {
  using google::protobuf::io::CodedOutputStream;
  const size_t size = element.ByteSizeLong();
  const size_t start = out.size();
  const size_t end = start + 1 + CodedOutputStream::VarintSize64(size) + size;
  out.resize_and_overwrite(end, [&](char* data, size_t) {
    auto* next = reinterpret_cast<uint8_t*>(data + start);
    *next++ = kElementTag;
    (void)element.SerializeWithCachedSizesToArray(
        CodedOutputStream::WriteVarint64ToArray(size, next));
    return end;
  });
}

// Removes the first element from the non-empty `message`. Nothing if the message is malformed.
inline std::optional<std::string_view> TakeElement(std::string_view& message) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               static_cast<int>(message.size()));
  uint32_t size = 0;
  if (input.ReadTag() != kElementTag || !input.ReadVarint32(&size)) return std::nullopt;
  const size_t start = input.CurrentPosition();
  if (size > message.size() - start) return std::nullopt;
  const std::string_view element = message.substr(start, size);
  message.remove_prefix(start + size);
  return element;
}

}  // namespace inkwell
