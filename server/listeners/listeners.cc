#include "server/listeners/listeners.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>
#include <grpcpp/security/server_credentials.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "base/transport.h"
#include "base/unix_address.h"
#include "server/listeners/tls.h"

namespace inkwell::server {
namespace {

constexpr int kShortestPingIntervalMs = 5'000;

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

size_t RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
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
    const std::optional<std::string_view> path = SocketPathOf(address);
    ABSL_RETURN_IF_ERROR(path ? listeners.AddSocket(*path) : listeners.AddTcp(address));
  }
  if (!flags.http_listen.empty()) {
    ABSL_RETURN_IF_ERROR(listeners.AddHttp(flags.http_listen));
  }
  if (!flags.socket_group.empty()) {
    ABSL_ASSIGN_OR_RETURN(listeners.socket_group_, FindGroup(flags.socket_group));
  }
  if (!flags.tls_cert.empty()) {
    ABSL_ASSIGN_OR_RETURN(listeners.tcp_credentials_, TlsCredentials(flags));
  }
  return listeners;
}

absl::Status Listeners::AddSocket(std::string_view path) {
  ABSL_RETURN_IF_ERROR(CheckSocketIsFree(sockets_.emplace_back(path)));
  if (!flags_.framed_socket) return absl::OkStatus();
  const std::string framed = FramedSocketPath(path);
  if (framed.size() <= kMaxSocketPath)
    return CheckSocketIsFree(framed_sockets_.emplace_back(framed));
  spdlog::warn("{} is too long for a socket, so clients will use gRPC, which is slower",
               Printable(framed));
  return absl::OkStatus();
}

absl::Status Listeners::AddTcp(std::string_view address) {
  std::optional<HostPort> tcp = HostPort::Parse(absl::StripPrefix(address, "tcp:"));
  if (!tcp) {
    return kCannotListen("\"", address, "\" is not of the form unix:PATH or HOST:PORT");
  }
  return CheckIsGuarded(tcp_.emplace_back(*std::move(tcp)), address);
}

absl::Status Listeners::AddHttp(std::string_view address) {
  http_ = HostPort::Parse(address);
  if (!http_) return kCannotListen("--http-listen \"", address, "\" is not of the form HOST:PORT");
  return CheckIsGuarded(*http_, address);
}

absl::Status Listeners::CheckIsGuarded(const HostPort& tcp, std::string_view address) const {
  if (flags_.token_file.empty() && flags_.tls_client_ca.empty()) {
    return kCannotListen(address,
                         " would have no authentication; give --token-file or --tls-client-ca");
  }
  if (flags_.tls_cert.empty() && !IsLoopback(tcp.host)) {
    return kCannotListen(address,
                         " would carry tokens in clear text; give --tls-cert and --tls-key, "
                         "or listen on loopback");
  }
  return absl::OkStatus();
}

Gate::Defaults Listeners::roles() const {
  const bool certificate_is_enough = !flags_.tls_client_ca.empty() && flags_.token_file.empty();
  return {.socket = flags_.socket_role,
          .network = certificate_is_enough ? flags_.tls_client_role : Role::kNobody};
}

// Connections must leave descriptors for the database and its temporary files.
size_t Listeners::ConnectionsForEach() const {
  constexpr size_t kFixedDescriptors = 128;
  constexpr size_t kDescriptorsOfReader = 4;
  const size_t descriptors = RaiseDescriptorLimit();
  const size_t readers = flags_.settings.readers + flags_.settings.max_snapshots;
  const size_t kept = std::min(descriptors / 2, kFixedDescriptors + kDescriptorsOfReader * readers);
  const size_t possible =
      (descriptors - kept) / (flags_.listen.size() + framed_sockets_.size() + (http_ ? 1 : 0));
  if (possible < flags_.max_connections) {
    spdlog::warn("a limit of {} open files lowers --max-connections to {}", descriptors, possible);
  }
  return std::min(possible, flags_.max_connections);
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Listeners::Start(grpc::ServerBuilder& builder) {
  const SocketDirectoryLock lock(sockets_);
  // These come first: a client that finds only the gRPC socket stays with it.
  for (const std::filesystem::path& socket : framed_sockets_) {
    ABSL_ASSIGN_OR_RETURN(framed_listening_.emplace_back(), ListenInPlaceOfStale(socket));
    open_sockets_[socket] = FileId::At(socket.c_str());
  }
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
  for (const std::filesystem::path& socket : framed_sockets_) {
    ABSL_RETURN_IF_ERROR(SetSocketAccess(socket, flags_.socket_mode, socket_group_));
  }
  for (const std::filesystem::path& socket : sockets_) {
    ABSL_RETURN_IF_ERROR(SetSocketAccess(socket, flags_.socket_mode, socket_group_));
    open_sockets_[socket] = FileId::At(socket.c_str());
  }
  return absl::OkStatus();
}

void Listeners::RemoveFramedSockets() {
  for (const std::filesystem::path& socket : framed_sockets_) {
    const auto ours = open_sockets_.find(socket);
    if (ours != open_sockets_.end() && FileId::At(socket.c_str()) == ours->second) {
      unlink(socket.c_str());
    }
  }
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
  if (http_) {
    addresses.push_back(absl::StrCat(flags_.tls_cert.empty() ? "http://" : "https://", http_->host,
                                     ":", http_->port));
  }
  return absl::StrJoin(addresses, ", ");
}

}  // namespace inkwell::server
