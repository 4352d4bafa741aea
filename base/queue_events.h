// How both ends wait for a gRPC completion queue.
#pragma once

#include <grpcpp/completion_queue.h>

#include <chrono>
#include <optional>

namespace inkwell {

struct QueueEvent {
  void* tag = nullptr;
  bool ok = false;
};

// Does not wait.
std::optional<QueueEvent> TakeReadyEvent(grpc::CompletionQueue& queue);

// Nothing if there is no event by `deadline`, or the queue has shut down.
// It begins with a BusyPoll.
std::optional<QueueEvent> AwaitEvent(grpc::CompletionQueue& queue,
                                     std::chrono::nanoseconds busy_poll = {},
                                     gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC));

}  // namespace inkwell
