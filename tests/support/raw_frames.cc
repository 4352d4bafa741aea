#include "tests/support/raw_frames.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace inkwell::test {

std::string FrameHeaderOf(char kind, uint32_t size) {
  std::string header(1, kind);
  for (int shift = 0; shift < 32; shift += 8) header += static_cast<char>(size >> shift);
  return header;
}

std::string Frame(char kind, std::string_view body) {
  return absl::StrCat(FrameHeaderOf(kind, body.size()), body);
}

std::string Hello(std::string_view path, std::string_view authorization, int timeout_ms) {
  return Frame('H', absl::StrCat(path, "\nraw\n", authorization, "\n", timeout_ms));
}

RawFrames::RawFrames(const Daemon& daemon)
    : descriptor_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  daemon.framed_socket().copy(address.sun_path, sizeof(address.sun_path) - 1);
  EXPECT_EQ(connect(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
  welcomed_ = Next().value_or(Received{'?'}).kind == 'W';
}

RawFrames::~RawFrames() { close(descriptor_); }

bool RawFrames::Send(std::string_view bytes) const {
  return std::cmp_equal(send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
}

void RawFrames::CloseWrites() const { shutdown(descriptor_, SHUT_WR); }

std::optional<RawFrames::Received> RawFrames::Next() const {
  const auto fill = [this](std::string& bytes) {
    return bytes.empty() ||
           std::cmp_equal(recv(descriptor_, bytes.data(), bytes.size(), MSG_WAITALL), bytes.size());
  };
  std::string header(5, '\0');
  if (!fill(header)) return std::nullopt;
  size_t size = 0;
  for (int i = 4; i > 0; --i) size = size << 8 | static_cast<uint8_t>(header[i]);
  Received frame{header[0], std::string(size, '\0')};
  return fill(frame.body) ? std::optional(frame) : std::nullopt;
}

absl::Status RawFrames::AwaitEnd() const {
  while (const std::optional<Received> frame = Next()) {
    if (frame->kind != 'E') continue;
    v1::Error error;
    EXPECT_TRUE(error.ParseFromString(frame->body));
    return frame->body.empty() ? absl::OkStatus() : ToStatus(error);
  }
  return absl::AbortedError("the daemon hung up");
}

}  // namespace inkwell::test
