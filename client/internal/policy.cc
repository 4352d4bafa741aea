#include "client/internal/policy.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/transport.h"

namespace inkwell::client_internal {
namespace {

constexpr size_t kMaxRequestBytes = 32 << 20;
constexpr absl::Duration kLongestTimeout = absl::Hours(24 * 365);  // Keeps sums from overflowing.
constexpr std::chrono::milliseconds kShortestPause{10};
constexpr std::chrono::milliseconds kLongestPause{200};

}  // namespace

Deadline DeadlineAfter(absl::Duration timeout) {
  return Clock::now() +
         absl::ToChronoNanoseconds(std::clamp(timeout, absl::ZeroDuration(), kLongestTimeout));
}

uint32_t IdleTimeoutMs(absl::Duration timeout) {
  return std::clamp<int64_t>(absl::ToInt64Milliseconds(timeout), 1, UINT32_MAX);
}

Ending EndingOf(const grpc::Status& status) {
  if (!status.error_details().empty()) {
    const absl::Status verdict = FromGrpcStatus(status);
    if (kOutcomeUnknown.Is(verdict)) return Ending::kFailed;
    return kShuttingDown.Is(verdict) ? Ending::kShuttingDown : Ending::kRefused;
  }
  switch (status.error_code()) {
    case grpc::StatusCode::UNAUTHENTICATED:
    case grpc::StatusCode::PERMISSION_DENIED:
    case grpc::StatusCode::UNIMPLEMENTED:
      return Ending::kRefused;
    case grpc::StatusCode::OK:
    case grpc::StatusCode::UNAVAILABLE:
    case grpc::StatusCode::CANCELLED:
      return Ending::kDisconnected;
    default:
      return Ending::kFailed;
  }
}

absl::Status OutcomeUnknown(const absl::Status& cause) {
  if (kOutcomeUnknown.Is(cause)) return cause;
  const v1::Error error = ToError(cause);
  return WithMetadata(kOutcomeUnknown("the request was sent and may or may not have been applied: ",
                                      error.message()),
                      "cause", error.reason());
}

absl::Status CancelledByCaller() { return kCancelled("the caller cancelled it"); }

absl::Status CheckRequestSize(size_t bytes) {
  if (bytes <= kMaxRequestBytes) return absl::OkStatus();
  return WithMetadata(kRequestTooLarge("the request has ", bytes, " bytes and the limit is ",
                                       kMaxRequestBytes, "; split it"),
                      "limit", kMaxRequestBytes);
}

Clock::duration Backoff::Next() {
  return std::exchange(pause_,
                       std::clamp<Clock::duration>(2 * pause_, kShortestPause, kLongestPause));
}

}  // namespace inkwell::client_internal
