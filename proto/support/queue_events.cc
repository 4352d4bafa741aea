#include "proto/support/queue_events.h"

#include <algorithm>

namespace inkwell {
namespace {

constexpr int kMostWaitsWithoutPolling = 255;

std::optional<QueueEvent> TakeEvent(grpc::CompletionQueue& queue, gpr_timespec deadline) {
  QueueEvent event;
  if (queue.AsyncNext(&event.tag, &event.ok, deadline) != grpc::CompletionQueue::GOT_EVENT) {
    return std::nullopt;
  }
  return event;
}

std::optional<QueueEvent> BusyPoll(grpc::CompletionQueue& queue, std::chrono::nanoseconds limit) {
  thread_local int backoff = 0;
  thread_local int waits_to_skip = 0;
  if (waits_to_skip > 0) {
    --waits_to_skip;
    return std::nullopt;
  }
  std::optional<QueueEvent> event = TakeReadyEvent(queue);
  if (event) return event;  // That says nothing about how long waits are.
  const auto end = std::chrono::steady_clock::now() + limit;
  while (!event && std::chrono::steady_clock::now() < end) event = TakeReadyEvent(queue);
  backoff = event ? backoff / 2 : std::min(2 * backoff + 1, kMostWaitsWithoutPolling);
  if (!event) waits_to_skip = backoff;
  return event;
}

}  // namespace

std::optional<QueueEvent> TakeReadyEvent(grpc::CompletionQueue& queue) {
  return TakeEvent(queue, gpr_inf_past(GPR_CLOCK_MONOTONIC));
}

std::optional<QueueEvent> AwaitEvent(grpc::CompletionQueue& queue,
                                     std::chrono::nanoseconds busy_poll, gpr_timespec deadline) {
  if (busy_poll.count() > 0) {
    if (const std::optional<QueueEvent> event = BusyPoll(queue, busy_poll)) return event;
  }
  return TakeEvent(queue, deadline);
}

}  // namespace inkwell
