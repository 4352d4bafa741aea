#pragma once

#include <absl/functional/function_ref.h>
#include <grpcpp/completion_queue.h>

#include <atomic>
#include <chrono>
#include <expected>
#include <memory>
#include <optional>
#include <string>

#include "base/poller.h"
#include "base/queue_events.h"
#include "client/internal/connection.h"
#include "client/internal/link.h"

namespace inkwell::client_internal {

// Opens the links of one client, and gives their events. They go to the daemon's framed socket if
// it has one, and else over gRPC. One thread can wait for only one of the two, so the choice is
// made whenever no link is open. AwaitEvent may run beside the rest, which is not thread-safe.
class Links {
 public:
  explicit Links(Connection& connection);
  // All links must have been closed.
  ~Links();

  // Fails if it is known at once that there is no daemon.
  std::expected<std::unique_ptr<Link>, grpc::Status> Open(Link::Owner& owner, const Link::Rpc& rpc);
  // For one that has its ending.
  void Close(std::unique_ptr<Link> /*link*/) { --open_; }

  // The tag is a Link::Event.
  std::optional<QueueEvent> AwaitEvent(std::chrono::milliseconds timeout);
  // Takes all that have happened, without waiting.
  void TakeEvents(absl::FunctionRef<void(QueueEvent)> handle);

 private:
  absl::StatusOr<Descriptor> ConnectToFramedSocket() const;
  std::optional<QueueEvent> TakeFramedEvent(std::chrono::milliseconds timeout);

  Connection& connection_;
  std::string socket_path_;  // Of the gRPC socket. Empty if there can be no framed one.
  Poller poller_;
  std::optional<grpc::CompletionQueue> queue_;  // Making one starts gRPC's threads.
  std::atomic<bool> framed_ = true;
  size_t open_ = 0;
};

}  // namespace inkwell::client_internal
