#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/server.h>

#include <memory>
#include <thread>
#include <vector>

#include "server/config/flags.h"
#include "server/grpc/event_loop.h"
#include "server/grpc/service.h"
#include "server/http/http_server.h"
#include "server/listeners/listeners.h"
#include "server/metrics.h"
#include "server/token_watcher.h"

namespace inkwell::server {

// The engine, the listeners and the event loops between them.
class Daemon {
 public:
  // Serves until it is destroyed. `flags` must outlive it.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(const Flags& flags);

  // Finishes or fails every call, within four seconds, and closes the database.
  ~Daemon();

  // Takes up changes to the files that the daemon follows, and sheds stalled calls.
  void Refresh();

  // Whether it has stopped writing, which only a restart mends.
  bool NeedsRestart() const;

  std::string addresses() const { return listeners_.Describe(); }

 private:
  void FollowDatabase();
  Daemon(const Flags& flags, Listeners listeners, std::unique_ptr<Metrics> metrics);
  void ShedStalledCalls();
  absl::Status ReloadTokens();
  absl::StatusOr<std::vector<Loop::Readers>> NewReadersForLoops() const;
  absl::Status Listen();
  bool AwaitLull(storage::TimePoint deadline) const;
  void Drain();

  const Flags& flags_;
  Listeners listeners_;
  const std::unique_ptr<Metrics> metrics_;  // Null unless they were asked for.
  TokenWatcher token_watcher_;
  Shared shared_;
  Services services_;
  std::unique_ptr<storage::Engine> engine_;
  std::vector<std::unique_ptr<Loop>> loops_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<HttpServer> http_;
  std::jthread follower_;  // With --follow, subscribers should not wait for the next Refresh.
  storage::TimePoint rested_at_ = storage::Clock::now();
};

}  // namespace inkwell::server
