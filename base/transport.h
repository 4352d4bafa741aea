// How Inkwell's messages and errors travel over gRPC.
#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

#include <string>
#include <string_view>

namespace inkwell {

// Over TCP, each end pings a peer that has been quiet for this long, and drops it if it does not
// answer in gRPC's 20 s.
inline constexpr int kKeepaliveMs = 60'000;

// In this header a client says which process it is, as "name[pid]", for operators to see.
inline constexpr char kProgramHeader[] = "inkwell-program";

// Makes gRPC do socket I/O on the thread that waits for it, not on a pool of its own, which saves
// two thread hand-offs a message. It acts on the whole process, so call it first thing in main().
// It rests on gRPC experiments, which are not a stable API; everything is correct without it. It
// does nothing if GRPC_EXPERIMENTS is set, even to the empty string.
void PreferDirectIo();

// A status with its v1::Error in the standard status details, and back.
grpc::Status ToGrpcStatus(const absl::Status& status);
absl::Status FromGrpcStatus(const grpc::Status& status);

// Hands `bytes` to gRPC, without a copy if they are many.
grpc::ByteBuffer ToByteBuffer(std::string bytes);

// The bytes of a received message, in one piece. `buffer` is left empty.
class ReceivedBytes {
 public:
  ReceivedBytes() = default;
  explicit ReceivedBytes(grpc::ByteBuffer& buffer);

  std::string_view view() const {
    return {reinterpret_cast<const char*>(slice_.begin()), slice_.size()};
  }

 private:
  grpc::Slice slice_;
};

}  // namespace inkwell
