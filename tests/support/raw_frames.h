// A connection to a framed socket, written from its page of the manual and not with our own code.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tests/support/daemon.h"
#include "tests/support/matchers.h"

namespace inkwell::test {

inline constexpr char kPipelinePath[] = "/inkwell.v1.PipelineService/Pipeline";
inline constexpr char kExecutePath[] = "/inkwell.v1.DatabaseService/Execute";

std::string FrameHeaderOf(char kind, uint32_t size);
std::string Frame(char kind, std::string_view body);
std::string Hello(std::string_view path, std::string_view authorization = "", int timeout_ms = 0);

// Each call blocks.
class RawFrames {
 public:
  struct Received {
    char kind;
    std::string body;
  };

  explicit RawFrames(const Daemon& daemon);
  RawFrames(const RawFrames&) = delete;
  ~RawFrames();

  bool welcomed() const { return welcomed_; }

  // False if the daemon has hung up.
  bool Send(std::string_view bytes) const;
  void CloseWrites() const;

  // Nothing once the daemon has hung up.
  std::optional<Received> Next() const;

  // The next frame, which must be a message.
  template <typename Message>
  Message Read() const {
    Message message;
    const Received frame = Next().value_or(Received{'?'});
    EXPECT_EQ(frame.kind, 'M') << frame.body;
    EXPECT_TRUE(message.ParseFromString(frame.body));
    return message;
  }

  // Skips messages. ABORTED if the daemon hangs up without a status.
  absl::Status AwaitEnd() const;

 private:
  const int descriptor_;
  bool welcomed_ = false;
};

}  // namespace inkwell::test
