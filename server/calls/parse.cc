#include "server/calls/parse.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "storage/errors.h"

namespace inkwell::server {
namespace {

// Two bytes on the wire can become a message of a hundred, so the parser is given a piece at a
// time, and stopped once what it has built is too much.
class ChargedInput final : public google::protobuf::io::ZeroCopyInputStream {
 public:
  ChargedInput(std::string_view bytes, const google::protobuf::Arena& arena, Charge& charge)
      : pieces_(bytes.data(), static_cast<int>(bytes.size()), kSmallMessage),
        size_(bytes.size()),
        arena_(arena),
        charge_(charge) {}

  bool Next(const void** data, int* size) override {
    status_.Update(charge_.TrySet(size_ + arena_.SpaceAllocated()));
    return status_.ok() && pieces_.Next(data, size);
  }
  void BackUp(int count) override { pieces_.BackUp(count); }
  bool Skip(int count) override { return pieces_.Skip(count); }
  int64_t ByteCount() const override { return pieces_.ByteCount(); }

  const absl::Status& status() const { return status_; }

 private:
  google::protobuf::io::ArrayInputStream pieces_;
  const size_t size_;
  const google::protobuf::Arena& arena_;
  Charge& charge_;
  absl::Status status_;
};

absl::Status Malformed(const google::protobuf::Message& request) {
  return storage::kInvalidRequest(
      "the message is not a well-formed ", request.GetTypeName(),
      "; is every string in it valid UTF-8, and is it nested at most 100 deep?");
}

}  // namespace

absl::Status ParseRequest(std::string_view bytes, const storage::Settings& settings,
                          google::protobuf::Message& request, Charge& charge) {
  if (bytes.size() > settings.max_request_size) {
    return storage::PastLimit(kRequestTooLarge,
                              absl::StrCat("the request has ", bytes.size(), " bytes"),
                              "max-request-size", settings.max_request_size);
  }
  const google::protobuf::Arena& arena = *request.GetArena();
  if (bytes.size() > kSmallMessage) {
    ChargedInput input(bytes, arena, charge);
    const bool parsed = request.ParseFromZeroCopyStream(&input);
    ABSL_RETURN_IF_ERROR(input.status());
    if (!parsed) return Malformed(request);
  } else if (!request.ParseFromString(bytes)) {
    return Malformed(request);
  }
  // Long strings are not on the arena; they are about as large as on the wire.
  return charge.TrySet(bytes.size() + arena.SpaceAllocated());
}

absl::Status NoRequest() {
  return storage::kInvalidRequest(
      "the call has no gRPC message; this address takes framed protobuf, not JSON: use a gRPC "
      "client, such as grpcurl");
}

absl::Status ParseSmallRequest(std::string_view bytes, google::protobuf::Message& request) {
  if (bytes.size() > kSmallMessage) {
    return kRequestTooLarge("the request has ", bytes.size(), " bytes, and a ",
                            request.GetTypeName(), " may have ", kSmallMessage);
  }
  return request.ParseFromString(bytes) ? absl::OkStatus() : Malformed(request);
}

}  // namespace inkwell::server
