#include "base/queue_events.h"

#include "base/busy_poll.h"

namespace inkwell {
namespace {

std::optional<QueueEvent> TakeEvent(grpc::CompletionQueue& queue, gpr_timespec deadline) {
  QueueEvent event;
  if (queue.AsyncNext(&event.tag, &event.ok, deadline) != grpc::CompletionQueue::GOT_EVENT) {
    return std::nullopt;
  }
  return event;
}

}  // namespace

std::optional<QueueEvent> TakeReadyEvent(grpc::CompletionQueue& queue) {
  return TakeEvent(queue, gpr_inf_past(GPR_CLOCK_MONOTONIC));
}

std::optional<QueueEvent> AwaitEvent(grpc::CompletionQueue& queue,
                                     std::chrono::nanoseconds busy_poll, gpr_timespec deadline) {
  std::optional<QueueEvent> event;
  const auto take = [&] { return (event = TakeReadyEvent(queue)).has_value(); };
  return BusyPoll(busy_poll, take) ? event : TakeEvent(queue, deadline);
}

}  // namespace inkwell
