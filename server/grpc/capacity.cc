#include "server/grpc/capacity.h"

#include <grpcpp/resource_quota.h>

#include <algorithm>

namespace inkwell::server {

void LimitTransport(const Flags& flags, size_t max_connections, grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS,
                             static_cast<int>(max_connections));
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
