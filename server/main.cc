#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <csignal>

#include "proto/support/text.h"
#include "proto/support/transport.h"
#include "server/daemon.h"
#include "server/flags.h"
#include "server/logging.h"
#include "storage/sqlite/profile.h"

namespace {

// Blocks the signals that stop the daemon, in this thread and in those that it starts.
sigset_t BlockStopSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then shows as a full disk.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

}  // namespace

int main(int argc, char** argv) {
  namespace server = inkwell::server;
  namespace storage = inkwell::storage;
  inkwell::PreferDirectIo();
  const auto flags = server::ParseFlags(argc, argv);
  if (!flags) return flags.error();
  server::StartLogging(flags->log_level);
  const sigset_t stop_signals = BlockStopSignals();
  umask(S_IRWXG | S_IRWXO);  // Only the owner may use the socket.

  auto daemon = server::Daemon::Start(*flags);
  if (!daemon.ok()) {
    spdlog::error("{}", inkwell::Printable(inkwell::ToError(daemon.status()).message()));
    return 1;
  }
  spdlog::info("serving {} on {} (SQLite {}, {})", inkwell::Printable(flags->database),
               inkwell::Printable(absl::StrJoin(flags->listen, ", ")), storage::EngineVersion(),
               storage::ProfileName(flags->settings.durability));
  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("shutting down");
  daemon->reset();
  spdlog::info("stopped");
}
