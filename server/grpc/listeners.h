#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/server_builder.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file_id.h"
#include "server/calls/gate.h"
#include "server/config/flags.h"
#include "server/grpc/unix_socket.h"

namespace inkwell::server {

struct HostPort {
  // Nothing unless `text` is one HOST:PORT.
  static std::optional<HostPort> Parse(std::string_view text);

  std::string host;
  int port = 0;
};

// The addresses of --listen, with their credentials.
class Listeners {
 public:
  // Refuses what is unsafe or cannot work. It changes nothing. `flags` must outlive the result.
  static absl::StatusOr<Listeners> Check(const Flags& flags);

  Gate::Defaults roles() const;
  bool has_network() const { return !tcp_.empty(); }

  // Builds and starts the server. Its sockets are private until OpenSockets.
  absl::StatusOr<std::unique_ptr<grpc::Server>> Start(grpc::ServerBuilder& builder);
  absl::Status OpenSockets();

  // Logs each socket that has been deleted or replaced since then, once.
  void LogLostSockets();

  // For the log, with the ports that were chosen.
  std::string Describe() const;

 private:
  explicit Listeners(const Flags& flags) : flags_(flags) {}
  absl::Status AddTcp(std::string_view address);

  const Flags& flags_;
  std::vector<std::filesystem::path> sockets_;
  std::map<std::filesystem::path, std::optional<FileId>> open_sockets_;
  std::optional<gid_t> socket_group_;
  std::shared_ptr<grpc::ServerCredentials> tcp_credentials_ = grpc::InsecureServerCredentials();
  std::vector<HostPort> tcp_;
};

}  // namespace inkwell::server
