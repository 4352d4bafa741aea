// PipelineRequest and PipelineResponse are each one repeated message in field 1. Both ends read
// and write the elements one at a time, so that a malformed call fails alone and none is copied.
#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/wire.h"

namespace inkwell {

inline constexpr uint8_t kElementTag = wire::Tag(1, wire::kLengthDelimited);

// Appends `element` to the serialised message in `out`, in a `field` below 16.
inline void AppendElement(const google::protobuf::MessageLite& element, std::string& out,
                          int field = 1) {
  using google::protobuf::io::CodedOutputStream;
  const size_t size = element.ByteSizeLong();
  const size_t start = out.size();
  const size_t end = start + 1 + CodedOutputStream::VarintSize64(size) + size;
  out.resize_and_overwrite(end, [&](char* data, size_t) {
    auto* next = reinterpret_cast<uint8_t*>(data + start);
    *next++ = wire::Tag(field, wire::kLengthDelimited);
    (void)element.SerializeWithCachedSizesToArray(
        CodedOutputStream::WriteVarint64ToArray(size, next));
    return end;
  });
}

// Removes the first element from `message`, with any unknown fields before it. Nothing if there is
// no element: `message` is then empty, unless it is malformed.
inline std::optional<std::string_view> TakeElement(std::string_view& message) {
  wire::Field element;
  if (!wire::TakeNext(message, kElementTag, element)) return std::nullopt;
  return element.content;
}

}  // namespace inkwell
