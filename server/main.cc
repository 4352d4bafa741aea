#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <csignal>

#include "base/text.h"
#include "base/transport.h"
#include "server/config/flags.h"
#include "server/daemon.h"
#include "server/logging.h"
#include "server/readiness.h"
#include "storage/sqlite/profile.h"

namespace {

// Blocks the signals that the daemon acts on, in this thread and in those that it starts.
sigset_t BlockSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then shows as a full disk.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Has the daemon look at its files every second and on SIGHUP, until a signal to stop.
void ServeUntilStopped(inkwell::server::Daemon& daemon, const sigset_t& signals) {
  constexpr timespec kSecond{.tv_sec = 1};
  for (int signal = 0; signal != SIGTERM && signal != SIGINT;
       signal = sigtimedwait(&signals, nullptr, &kSecond)) {
    daemon.Refresh();
    if (!daemon.NeedsRestart()) inkwell::server::FeedWatchdog();
  }
}

}  // namespace

int main(int argc, char** argv) {
  namespace server = inkwell::server;
  namespace storage = inkwell::storage;
  inkwell::PreferDirectIo();
  const auto flags = server::ParseFlags(argc, argv);
  if (!flags) return flags.error();
  server::StartLogging(flags->log_level, flags->log_format);
  const sigset_t signals = BlockSignals();
  umask(S_IRWXG | S_IRWXO);  // A socket is private until it gets its mode.

  auto daemon = server::Daemon::Start(*flags);
  if (!daemon.ok()) {
    spdlog::error("{}", inkwell::Printable(inkwell::ToError(daemon.status()).message()));
    return 1;
  }
  spdlog::info("serving {} on {} (SQLite {}, {})", inkwell::Printable(flags->database),
               inkwell::Printable((*daemon)->addresses()), storage::EngineVersion(),
               storage::ProfileName(flags->settings.durability));
  server::NotifyServiceManager("READY=1");
  ServeUntilStopped(**daemon, signals);
  server::NotifyServiceManager("STOPPING=1");
  spdlog::info("shutting down");
  daemon->reset();
  spdlog::info("stopped");
}
