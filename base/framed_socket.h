// The frames in which a call travels on a framed socket; see docs/internals/framed-socket.md.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/poller.h"

namespace inkwell {

enum class FrameKind : char { kWelcome = 'W', kHello = 'H', kMessage = 'M', kEnd = 'E' };

struct FrameHeader {
  FrameKind kind;
  uint32_t size;
};

// One end of a connection. It never blocks, and is not thread-safe.
class FramedSocket {
 public:
  // `descriptor` does not block, and `poller` watches it with `tag`.
  FramedSocket(Descriptor descriptor, Poller& poller, void* tag)
      : descriptor_(std::move(descriptor)), poller_(poller), tag_(tag) {}

  // Call it for each event of the poller. It sends what it now can.
  void OnEvent(bool input_closed);

  // Of the next frame, once it has arrived. It stays until the body is taken.
  std::optional<FrameHeader> NextHeader();
  // The body of that frame, once all of it has arrived.
  std::optional<std::string> TakeBody();
  // Appends the bodies of the messages that follow, as far as they have been read whole already.
  void JoinReadMessages(std::string& message);

  // If not, the two above give nothing until the next event.
  bool may_have_input() const { return readable_ || !unread_.empty(); }
  bool input_ended() const { return input_ended_; }

  // What does not fit now leaves after later events. A failure drops it.
  void Send(FrameKind kind, std::string body);
  bool sending() const { return !unsent_.empty(); }
  bool send_failed() const { return send_failed_; }

  // Ends both directions, which is an event at both ends.
  void HangUp();

 private:
  static constexpr size_t kHeaderSize = 5;
  static constexpr size_t kBufferSize = 16 << 10;

  struct Unsent {
    std::array<char, kHeaderSize> header;
    std::string body;
    size_t sent = 0;
  };

  static FrameHeader HeaderAt(std::string_view bytes);
  size_t Receive(char* data, size_t room);
  void FillBuffer();
  bool SendRest(Unsent& frame);

  const Descriptor descriptor_;
  Poller& poller_;
  void* const tag_;

  bool readable_ = true;
  bool input_closed_ = false;
  bool input_ended_ = false;
  const std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  std::string_view unread_;  // Within the buffer.
  std::optional<FrameHeader> header_;
  std::string body_;

  std::list<Unsent> unsent_;
  bool send_failed_ = false;
};

}  // namespace inkwell
