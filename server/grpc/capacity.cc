#include "server/grpc/capacity.h"

#include <grpcpp/resource_quota.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>

namespace inkwell::server {
namespace {

// Above --max-request-size, so that an oversized Pipeline call can be refused alone.
constexpr size_t kMessageSlack = 8 * storage::kMiB;

size_t RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

// Connections must leave descriptors for the database and its temporary files.
size_t ConnectionsForEachListener(const Flags& flags) {
  constexpr size_t kFixedDescriptors = 128;
  constexpr size_t kDescriptorsOfReader = 4;
  const size_t descriptors = RaiseDescriptorLimit();
  const size_t readers = flags.settings.readers + flags.settings.max_snapshots;
  const size_t kept = std::min(descriptors / 2, kFixedDescriptors + kDescriptorsOfReader * readers);
  const size_t possible = (descriptors - kept) / flags.listen.size();
  if (possible < flags.max_connections) {
    spdlog::warn("a limit of {} open files lowers --max-connections to {}", descriptors, possible);
  }
  return std::min(possible, flags.max_connections);
}

}  // namespace

void LimitTransport(const Flags& flags, grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS,
                             static_cast<int>(ConnectionsForEachListener(flags)));
  const size_t message_size = flags.settings.max_request_size + kMessageSlack;
  builder.SetMaxReceiveMessageSize(static_cast<int>(message_size));
  // Past this gRPC ends anyone's streams. It must hold the messages that are arriving at once, so
  // it is above the limit at which we refuse those that have arrived.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(
      std::max(flags.call_limits.max_memory / 2 * 3, 4 * message_size)));
  // gRPC inflates a message as it arrives, so a few KiB from a stranger could hold `message_size`.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  // By default gRPC drops calls at random from a burst of a thousand, and gives no reason.
  const int burst = static_cast<int>(std::max<size_t>(4096, 2 * flags.call_limits.max_calls));
  builder.AddChannelArgument(GRPC_ARG_SERVER_MAX_PENDING_REQUESTS, burst);
  builder.AddChannelArgument(GRPC_ARG_SERVER_MAX_PENDING_REQUESTS_HARD_LIMIT, 2 * burst);
}

}  // namespace inkwell::server
