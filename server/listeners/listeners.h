#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/server_builder.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file_id.h"
#include "base/poller.h"
#include "server/calls/gate.h"
#include "server/config/flags.h"
#include "server/listeners/unix_socket.h"

namespace inkwell::server {

struct HostPort {
  // Nothing unless `text` is one HOST:PORT.
  static std::optional<HostPort> Parse(std::string_view text);

  std::string host;
  int port = 0;
};

// The addresses of --listen and --http-listen, with their credentials.
class Listeners {
 public:
  // Refuses what is unsafe or cannot work. It changes nothing. `flags` must outlive the result.
  static absl::StatusOr<Listeners> Check(const Flags& flags);

  Gate::Defaults roles() const;
  bool has_framed() const { return !framed_sockets_.empty(); }
  std::optional<HostPort>& http() { return http_; }
  bool has_network() const { return !tcp_.empty(); }

  // --max-connections, or as many as the limit on open files allows, which this raises.
  size_t ConnectionsForEach() const;

  // Builds and starts the gRPC server, and listens on the framed sockets. All sockets are private
  // until OpenSockets.
  absl::StatusOr<std::unique_ptr<grpc::Server>> Start(grpc::ServerBuilder& builder);
  std::vector<Descriptor> TakeFramedSockets() { return std::move(framed_listening_); }
  absl::Status OpenSockets();
  // Call it while they still listen. gRPC removes its own.
  void RemoveFramedSockets();

  // Logs each socket that has been deleted or replaced since then, once.
  void LogLostSockets();

  // For the log, with the ports that were chosen.
  std::string Describe() const;

 private:
  explicit Listeners(const Flags& flags) : flags_(flags) {}
  absl::Status AddSocket(std::string_view path);
  absl::Status AddTcp(std::string_view address);
  absl::Status AddHttp(std::string_view address);
  absl::Status CheckIsGuarded(const HostPort& tcp, std::string_view address) const;

  const Flags& flags_;
  std::vector<std::filesystem::path> sockets_;
  std::vector<std::filesystem::path> framed_sockets_;
  std::vector<Descriptor> framed_listening_;
  std::map<std::filesystem::path, std::optional<FileId>> open_sockets_;
  std::optional<gid_t> socket_group_;
  std::shared_ptr<grpc::ServerCredentials> tcp_credentials_ = grpc::InsecureServerCredentials();
  std::vector<HostPort> tcp_;
  std::optional<HostPort> http_;
};

}  // namespace inkwell::server
