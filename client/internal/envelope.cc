#include "client/internal/envelope.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bitset>
#include <limits>

#include "base/framing.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::client_internal {
namespace {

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

bool IsOutcome(const wire::Field& field) {
  constexpr int kBits = std::numeric_limits<uint64_t>::digits;
  static const uint64_t kOutcomes = [] {
    const auto& outcomes = *v1::Reply::descriptor()->FindOneofByName("outcome");
    std::bitset<kBits> numbers;
    for (int i = 0; i < outcomes.field_count(); ++i) numbers.set(outcomes.field(i)->number());
    return numbers.to_ullong();
  }();
  return field.type() == wire::kLengthDelimited && field.number() < kBits &&
         (kOutcomes >> field.number() & 1) != 0;
}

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

void AppendCancel(uint64_t id, std::string& out) {
  v1::Call cancel;
  cancel.set_id(id);
  cancel.set_cancel(true);
  AppendElement(cancel, out);
}

std::optional<Reply> ParseReply(std::string_view bytes) {
  Reply reply;
  for (wire::Field field; wire::TakeField(bytes, field);) {
    if (field.tag == wire::Tag(v1::Reply::kIdFieldNumber, wire::kVarint)) {
      reply.id = field.varint;
    } else if (IsOutcome(field)) {
      if (field.number() == reply.field) return std::nullopt;
      reply.field = field.number();
      reply.outcome = field.content;
    }
  }
  return bytes.empty() ? std::optional(reply) : std::nullopt;
}

}  // namespace inkwell::client_internal
