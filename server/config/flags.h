#pragma once

#include <sys/types.h>

#include <expected>
#include <string>
#include <vector>

#include "base/tokens.h"
#include "server/calls/call_limits.h"
#include "server/calls/effective_flag.h"
#include "storage/settings.h"

namespace inkwell::server {

struct Flags {
  std::string database;
  std::vector<std::string> listen = {"unix:inkwell.sock"};  // Where the command looks.
  std::string http_listen;
  std::vector<std::string> http_allow_origins;
  mode_t socket_mode = 0600;
  std::string socket_group;
  bool framed_socket = true;
  Role socket_role = Role::kAdmin;
  std::string token_file;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  Role tls_client_role = Role::kWrite;
  std::string log_level = "info";
  std::string log_format = "text";
  std::string metrics_address;
  size_t event_loops = 1;
  size_t memory_limit = 512 * storage::kMiB;
  size_t quick_reader_caches = 32 * storage::kMiB;  // For the loops of one transport.
  size_t max_connections = 4096;                    // On each listener.
  CallLimits::Options call_limits;
  storage::Settings settings;

  std::vector<EffectiveFlag> effective;  // All of them.
};

// Reads the command line, the INKWELL_* variables and the config file, in that order of precedence.
// If there is nothing to serve, because of
// --help or a mistake, it has said so and gives the exit code.
std::expected<Flags, int> ParseFlags(int argc, char** argv);

}  // namespace inkwell::server
