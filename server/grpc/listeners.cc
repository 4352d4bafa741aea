#include "server/grpc/listeners.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>
#include <grpcpp/security/server_credentials.h>
#include <spdlog/spdlog.h>

#include "base/text.h"
#include "base/transport.h"
#include "server/grpc/tls.h"

namespace inkwell::server {
namespace {

constexpr int kShortestPingIntervalMs = 5'000;

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

}  // namespace

std::optional<HostPort> HostPort::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  HostPort parsed{std::string(text.substr(0, colon))};
  if (colon == text.npos || colon == 0 || text.find_first_of("/,") != text.npos ||
      parsed.host.starts_with("unix") || !absl::SimpleAtoi(text.substr(colon + 1), &parsed.port) ||
      parsed.port < 0 || parsed.port > 65535) {
    return std::nullopt;
  }
  return parsed;
}

absl::StatusOr<Listeners> Listeners::Check(const Flags& flags) {
  Listeners listeners(flags);
  for (const std::string& address : flags.listen) {
    std::string_view path = address;
    if (absl::ConsumePrefix(&path, "unix:")) {
      if (path.starts_with("///")) path.remove_prefix(2);
      ABSL_RETURN_IF_ERROR(CheckSocketIsFree(listeners.sockets_.emplace_back(path)));
    } else {
      ABSL_RETURN_IF_ERROR(listeners.AddTcp(address));
    }
  }
  if (!flags.socket_group.empty()) {
    ABSL_ASSIGN_OR_RETURN(listeners.socket_group_, FindGroup(flags.socket_group));
  }
  if (!flags.tls_cert.empty()) {
    ABSL_ASSIGN_OR_RETURN(listeners.tcp_credentials_, TlsCredentials(flags));
  }
  return listeners;
}

absl::Status Listeners::AddTcp(std::string_view address) {
  std::optional<HostPort> tcp = HostPort::Parse(absl::StripPrefix(address, "tcp:"));
  if (!tcp) {
    return kCannotListen("\"", address, "\" is not of the form unix:PATH or HOST:PORT");
  }
  if (flags_.token_file.empty() && flags_.tls_client_ca.empty()) {
    return kCannotListen(address,
                         " would have no authentication; give --token-file or --tls-client-ca");
  }
  if (flags_.tls_cert.empty() && !IsLoopback(tcp->host)) {
    return kCannotListen(address,
                         " would carry tokens in clear text; give --tls-cert and --tls-key, "
                         "or listen on loopback");
  }
  tcp_.push_back(*std::move(tcp));
  return absl::OkStatus();
}

Gate::Defaults Listeners::roles() const {
  const bool certificate_is_enough = !flags_.tls_client_ca.empty() && flags_.token_file.empty();
  return {.socket = flags_.socket_role,
          .network = certificate_is_enough ? flags_.tls_client_role : Role::kNobody};
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Listeners::Start(grpc::ServerBuilder& builder) {
  const SocketDirectoryLock lock(sockets_);
  for (const std::filesystem::path& socket : sockets_) {
    ABSL_RETURN_IF_ERROR(CheckSocketIsFree(socket));
    builder.AddListeningPort("unix:" + socket.string(), grpc::InsecureServerCredentials());
  }
  for (HostPort& tcp : tcp_) {
    builder.AddListeningPort(absl::StrCat(tcp.host, ":", tcp.port), tcp_credentials_, &tcp.port);
  }
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Else two daemons could share a port.
  if (!tcp_.empty()) builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  // By default gRPC drops a client that pings more often than every five minutes.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestPingIntervalMs);
  const std::string wanted = Describe();
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return kCannotListen("cannot listen on all of ", wanted);
  return server;
}

absl::Status Listeners::OpenSockets() {
  for (const std::filesystem::path& socket : sockets_) {
    ABSL_RETURN_IF_ERROR(SetSocketAccess(socket, flags_.socket_mode, socket_group_));
    open_sockets_[socket] = FileId::At(socket.c_str());
  }
  return absl::OkStatus();
}

void Listeners::LogLostSockets() {
  std::erase_if(open_sockets_, [](const auto& socket) {
    if (FileId::At(socket.first.c_str()) == socket.second) return false;
    spdlog::error(
        "the socket {} was deleted or replaced, so no new client can connect to it; restart the "
        "daemon",
        Printable(socket.first.string()));
    return true;
  });
}

std::string Listeners::Describe() const {
  std::vector<std::string> addresses;
  addresses.reserve(sockets_.size() + tcp_.size());
  for (const std::filesystem::path& socket : sockets_)
    addresses.push_back("unix:" + socket.string());
  for (const HostPort& tcp : tcp_) addresses.push_back(absl::StrCat(tcp.host, ":", tcp.port));
  return absl::StrJoin(addresses, ", ");
}

}  // namespace inkwell::server
