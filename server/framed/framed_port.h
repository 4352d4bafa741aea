#pragma once

#include <memory>
#include <optional>

#include "base/framed_hello.h"
#include "base/framed_socket.h"
#include "server/calls/call.h"
#include "server/framed/framed_loop.h"

namespace inkwell::server {

// One connection to a framed socket, which carries one call. It owns itself until the caller has
// said hello, and its call owns it from then on.
class FramedPort final : public Port, private FramedLoop::Watcher {
 public:
  // On the loop's thread. `place` is kept for as long as the connection is open.
  static void Serve(FramedLoop& loop, Descriptor connection, std::shared_ptr<const void> place);

  Credentials credentials() const override;
  storage::TimePoint deadline() const override { return deadline_; }
  void Read() override;
  void Write(std::string message, bool last) override;
  void Finish(const absl::Status& status) override;
  void Cancel() override;

 private:
  // For a message that is not small, which may arrive only once there is memory for it.
  enum class Room { kNotAsked, kAwaited, kGiven };

  FramedPort(FramedLoop& loop, Descriptor connection, std::shared_ptr<const void> place);

  void OnEvent(const Poller::Event& event) override;
  void OnStopping() override;
  void OnSecond(storage::TimePoint now) override;

  void AdvanceSoon();
  void Advance();
  void AwaitHello();
  absl::StatusOr<const Route*> TakeHello();
  void TryToRead();
  absl::Status CheckHeader(const FrameHeader& header) const;
  bool HasRoomFor(size_t size);
  void Deliver(Received message);
  void Close();

  std::optional<FramedSocket> socket_;
  std::shared_ptr<const void> place_;
  FramedHello hello_;
  storage::TimePoint deadline_ = storage::TimePoint::max();
  Call* call_ = nullptr;
  Call::Hold hold_while_open_;

  bool will_advance_ = false;
  bool reading_ = false;
  bool writing_ = false;
  bool finished_ = false;  // The last frame has been handed to the socket.
  bool cancelled_ = false;
  absl::Status bad_input_;  // Takes the place of the call's status.

  Room room_ = Room::kNotAsked;
  Charge arriving_;
  storage::TimePoint room_given_at_;
};

}  // namespace inkwell::server
