#include "client/internal/connection.h"

#include <absl/strings/escaping.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "base/error.h"
#include "base/transport.h"

namespace inkwell::client_internal {
namespace {

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const ClientOptions& options) {
  if (const auto& tls = options.tls) {
    return grpc::SslCredentials({.pem_root_certs = tls->authorities,
                                 .pem_private_key = tls->key,
                                 .pem_cert_chain = tls->certificate});
  }
  if (options.token.empty() || options.address.starts_with("unix:"))
    return grpc::InsecureChannelCredentials();
  return grpc::experimental::LocalCredentials(LOCAL_TCP);  // Clear text, and only to loopback.
}

std::shared_ptr<grpc::Channel> NewChannel(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // Only policy.h may repeat a request.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_MINIMAL_STACK, 1);  // Spares each call a check of sizes.
  // Else a stream would wait for ever on a machine that has vanished.
  if (!options.address.starts_with("unix:")) {
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  return grpc::CreateCustomChannel(options.address, CredentialsFor(options), arguments);
}

// For kProgramHeader. The name is cut, so that the daemon keeps the pid.
std::string ThisProgram() {
  constexpr size_t kMaxNameSize = 64;
  return absl::StrCat(absl::CHexEscape(program_invocation_short_name).substr(0, kMaxNameSize), "[",
                      getpid(), "]");
}

}  // namespace

// gRPC aborts on a header that is not printable ASCII.
Connection::Connection(ClientOptions options)
    : options_(std::move(options)),
      program_(ThisProgram()),
      authorization_(options_.token.empty() ? "" : "Bearer " + absl::CHexEscape(options_.token)) {}

FramedHello Connection::HelloFor(const char* path, std::optional<Deadline> deadline) const {
  FramedHello hello{path, program_, authorization_};
  if (deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
    hello.timeout_ms = std::max<int64_t>(left.count(), 1);
  }
  return hello;
}

Attempt Connection::NewAttempt(std::optional<Deadline> deadline) {
  auto context = std::make_unique<grpc::ClientContext>();
  context->AddMetadata(kProgramHeader, program_);
  if (!authorization_.empty()) context->AddMetadata("authorization", authorization_);
  if (deadline)
    context->set_deadline(std::chrono::system_clock::now() + (*deadline - Clock::now()));

  const absl::MutexLock lock(mutex_);
  const auto state = channel_ ? channel_->GetState(false) : GRPC_CHANNEL_SHUTDOWN;
  // A failed channel repeats its last error until its own, slow backoff ends. A new one tries now.
  if (state == GRPC_CHANNEL_TRANSIENT_FAILURE || state == GRPC_CHANNEL_SHUTDOWN) {
    channel_ = NewChannel(options_);
  }
  return {channel_, std::move(context), state == GRPC_CHANNEL_READY};
}

absl::Status Connection::Failure(const grpc::Status& status) const {
  if (status.error_details().empty()) {
    if (EndingOf(status) == Ending::kDisconnected) {
      return kUnreachable("no connection to the daemon at ", options_.address, " (",
                          status.ok() ? "it ended the call" : status.error_message(), ")");
    }
    if (status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED) {
      return TimedOut(absl::OkStatus());
    }
    return WithContext(FromGrpcStatus(status), options_.address);
  }
  return FromGrpcStatus(status);
}

absl::Status Connection::TimedOut(const absl::Status& last_failure) const {
  if (!last_failure.ok()) {
    return kTimedOut("the deadline passed: ", ToError(last_failure).message());
  }
  return kTimedOut("the deadline passed before the daemon at ", options_.address, " answered");
}

}  // namespace inkwell::client_internal
