#include "client/internal/envelope.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <limits>

#include "inkwell/v1/pipeline.pb.h"
#include "proto/support/framing.h"
#include "proto/support/row_wire.h"

namespace inkwell::client_internal {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

// Up to three fields' tags and numbers.
class Header {
 public:
  void Add(int field, wire::Type type, uint64_t number) {
    uint8_t* next = CodedOutputStream::WriteTagToArray(field << 3 | type, bytes_ + size_);
    size_ = CodedOutputStream::WriteVarint64ToArray(number, next) - bytes_;
  }
  std::string_view view() const { return {reinterpret_cast<const char*>(bytes_), size_}; }

 private:
  uint8_t bytes_[3 * (5 + 10)];
  size_t size_ = 0;
};

}  // namespace

void AppendCall(const Call& call, Clock::time_point now, std::string& out) {
  const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(call.deadline - now).count();
  Header inner;
  inner.Add(v1::Call::kIdFieldNumber, wire::kVarint, call.id);
  // A timeout of 0 would ask for the daemon's default.
  inner.Add(v1::Call::kTimeoutMsFieldNumber, wire::kVarint,
            std::clamp<int64_t>(left, 1, std::numeric_limits<uint32_t>::max()));
  inner.Add(call.method.pipeline_field, wire::kLengthDelimited, call.request.size());
  Header outer;
  outer.Add(v1::PipelineRequest::kCallsFieldNumber, wire::kLengthDelimited,
            inner.view().size() + call.request.size());
  out.append(outer.view()).append(inner.view()).append(call.request);
}

std::optional<Reply> TakeReply(std::string_view& message) {
  const std::optional<std::string_view> element = TakeElement(message);
  if (!element) return std::nullopt;
  CodedInputStream input(reinterpret_cast<const uint8_t*>(element->data()),
                         static_cast<int>(element->size()));
  Reply reply;
  while (const uint32_t tag = input.ReadTag()) {
    const int field = static_cast<int>(tag >> 3);
    const uint32_t type = tag & 7;
    uint64_t number = 0;
    if (!input.ReadVarint64(&number)) return std::nullopt;
    if (type == wire::kVarint) {
      if (field == v1::Reply::kIdFieldNumber) reply.id = number;
      continue;
    }
    const std::string_view rest = element->substr(input.CurrentPosition());
    if (type != wire::kLengthDelimited || number > rest.size()) return std::nullopt;
    reply.field = field;
    reply.outcome = rest.substr(0, number);
    (void)input.Skip(static_cast<int>(number));
  }
  return reply;
}

}  // namespace inkwell::client_internal
