#include "server/daemon.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.h"
#include "server/calls/handlers/methods.h"
#include "server/framed/framed_listener.h"
#include "server/grpc/capacity.h"
#include "server/grpc/health_call.h"
#include "storage/engine/relay_chore.h"
#include "storage/maintenance/statistics.h"
#include "storage/outbox/prune.h"
#include "storage/sql/idempotency.h"

namespace inkwell::server {
namespace {

using std::chrono::milliseconds;

// On shutdown, queued and running work gets the first, and its replies the rest of the second.
constexpr milliseconds kWorkGrace(2000);
constexpr milliseconds kReplyGrace(2500);
// gRPC answers a bare CANCELLED once it has shut down, so it does that only after a lull this long.
constexpr milliseconds kLull(25);

// The part of each limit that clients which do not read may hold.
constexpr double kShareOfStalledCalls = 0.5;

Routes RoutesOf(Metrics* metrics) {
  std::vector<Method> methods(std::from_range, AllMethods());
  methods.append_range(HealthMethods());
  return {methods, [&](std::string_view rpc) {
            return metrics != nullptr ? metrics->AddRpc(rpc) : nullptr;
          }};
}

}  // namespace

Daemon::Daemon(const Flags& flags, Listeners listeners, std::unique_ptr<Metrics> metrics)
    : flags_(flags),
      listeners_(std::move(listeners)),
      metrics_(std::move(metrics)),
      token_watcher_(flags.token_file),
      shared_{Gate(listeners_.roles()), RoutesOf(metrics_.get()), CallLimits(flags.call_limits),
              MemoryPool(flags.call_limits.max_memory), flags.effective},
      services_(shared_.routes, listeners_.has_network()) {}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Start(const Flags& flags) {
  // Before the database is created, so that a refusal changes nothing.
  ABSL_ASSIGN_OR_RETURN(Listeners listeners, Listeners::Check(flags));
  std::unique_ptr<Metrics> metrics;
  if (!flags.metrics_address.empty()) {
    ABSL_ASSIGN_OR_RETURN(metrics, Metrics::Listen(flags.metrics_address));
  }
  std::unique_ptr<Daemon> daemon(new Daemon(flags, std::move(listeners), std::move(metrics)));
  ABSL_RETURN_IF_ERROR(daemon->ReloadTokens());
  const auto report_halt = [self = daemon.get()] {
    for (const auto& loop : self->loops_) loop->ReportWriterHalted();
  };
  const auto report_commit = [self = daemon.get()] {
    for (const auto& loop : self->loops_) loop->ReportAnnouncedCommit();
  };
  storage::WriterListeners writer_listeners{report_halt, report_commit};
  if (daemon->metrics_) {
    writer_listeners.on_commit = std::bind_front(&Metrics::OnCommit, daemon->metrics_.get());
  }
  ABSL_ASSIGN_OR_RETURN(daemon->engine_, storage::Engine::Open(flags.database, flags.settings,
                                                               std::move(writer_listeners)));
  ABSL_RETURN_IF_ERROR(daemon->Listen());
  // Only now, since the writer reports to the loops.
  daemon->engine_->AddChore(
      "removing expired idempotency keys",
      std::min<storage::Duration>(flags.settings.idempotency_key_lifetime, std::chrono::minutes(1)),
      storage::RemoveExpiredKeys);
  if (const std::optional<storage::Duration> retention = flags.settings.outbox_retention) {
    daemon->engine_->AddChore("pruning the outbox",
                              std::min<storage::Duration>(*retention / 10, std::chrono::hours(1)),
                              storage::OutboxPruner(*retention));
  }
  if (flags.settings.follow) {
    daemon->follower_ = std::jthread([self = daemon.get()](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(storage::kTick))
        self->FollowDatabase();
    });
  }
  storage::RelayChore<storage::StatisticsRefresh>::Add(
      *daemon->engine_, "refreshing the planner's statistics", storage::kStatisticsInterval);
  if (daemon->metrics_) daemon->metrics_->Publish(*daemon->engine_);
  return daemon;
}

void Daemon::FollowDatabase() {
  if (!engine_->FollowFile()) return;
  for (const auto& loop : loops_) {
    loop->ReportNewCopy();
    loop->ReportWriterHalted();  // Health is then reported as it is now.
    loop->ReportAnnouncedCommit();
  }
}

void Daemon::Refresh() {
  if (!follower_.joinable()) FollowDatabase();
  ShedStalledCalls();
  if (storage::Clock::now() - rested_at_ >= storage::kRestInterval) {
    rested_at_ = storage::Clock::now();
    for (const auto& loop : loops_) loop->Rest();
  }
  listeners_.LogLostSockets();
  if (http_) http_->Refresh();
  if (const absl::Status status = ReloadTokens(); !status.ok()) {
    spdlog::error("the tokens stay as they were: {}", Printable(status.message()));
  }
}

bool Daemon::NeedsRestart() const { return engine_->halted() && !flags_.settings.read_only; }

void Daemon::ShedStalledCalls() {
  using enum storage::Engine::Side;
  const CallLimits& limits = shared_.limits;
  const auto rest_of = [](size_t limit) {
    return static_cast<size_t>(static_cast<double>(limit) * (1 - kShareOfStalledCalls));
  };
  const size_t rest_of_queue = rest_of(flags_.settings.max_queue_size);
  const bool roomy = limits.HasRoom(rest_of(limits.max_memory())) &&
                     shared_.unparsed.HasRoom(rest_of(limits.max_memory())) &&
                     engine_->CheckRoom(kRead, rest_of_queue).ok() &&
                     engine_->CheckRoom(kWrite, rest_of_queue).ok();
  const double share = roomy ? INFINITY : kShareOfStalledCalls / static_cast<double>(loops_.size());
  for (const auto& loop : loops_) loop->ShedStalledCalls(share);
}

absl::Status Daemon::ReloadTokens() {
  if (flags_.token_file.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::optional<TokenFile> tokens, token_watcher_.ReadIfChanged());
  if (!tokens) return absl::OkStatus();
  shared_.gate.SetTokens(*std::move(tokens));
  for (const auto& loop : loops_) loop->ReportChangedTokens();
  spdlog::info("loaded the tokens of {}", Printable(flags_.token_file));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Loop::Readers>> Daemon::NewReadersForLoops() const {
  std::vector<Loop::Readers> readers(flags_.event_loops);
  for (auto& [reader, side_reader] : readers) {
    ABSL_ASSIGN_OR_RETURN(reader,
                          engine_->NewQuickReader(flags_.quick_reader_caches / readers.size()));
    ABSL_ASSIGN_OR_RETURN(side_reader, engine_->NewQuickReader(storage::kMiB));
  }
  return readers;
}

absl::Status Daemon::Listen() {
  ABSL_ASSIGN_OR_RETURN(std::vector<Loop::Readers> grpc_readers, NewReadersForLoops());
  std::vector<Loop::Readers> framed_readers;
  if (listeners_.has_framed()) {
    ABSL_ASSIGN_OR_RETURN(framed_readers, NewReadersForLoops());
  }
  if (listeners_.http()) {
    ABSL_ASSIGN_OR_RETURN(std::vector<Loop::Readers> readers, NewReadersForLoops());
    http_.emplace(flags_, shared_, *engine_, std::move(readers), loops_);
  }
  const size_t max_connections = listeners_.ConnectionsForEach();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  LimitTransport(flags_, max_connections, builder);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  services_.RegisterWith(builder);
  std::vector<EventLoop*> grpc_loops;
  std::vector<FramedLoop*> framed_loops;
  for (Loop::Readers& own : grpc_readers) {
    loops_.emplace_back(grpc_loops.emplace_back(
        new EventLoop(builder.AddCompletionQueue(), shared_, *engine_, std::move(own))));
  }
  for (Loop::Readers& own : framed_readers) {
    loops_.emplace_back(
        framed_loops.emplace_back(new FramedLoop(shared_, *engine_, std::move(own))));
  }
  absl::StatusOr<std::unique_ptr<grpc::Server>> server = listeners_.Start(builder);
  for (const auto& loop : loops_) loop->Start();
  ABSL_ASSIGN_OR_RETURN(server_, std::move(server));
  for (EventLoop* loop : grpc_loops) loop->Post([this, loop] { services_.Accept(*loop); });
  for (Descriptor& socket : listeners_.TakeFramedSockets()) {
    AcceptFramedCalls(std::move(socket), framed_loops, max_connections);
  }
  if (http_) {
    ABSL_RETURN_IF_ERROR(http_->Listen(*listeners_.http(), max_connections));
  }
  return listeners_.OpenSockets();
}

Daemon::~Daemon() {
  follower_ = {};
  if (server_) Drain();
  http_.reset();
  listeners_.RemoveFramedSockets();
  for (const auto& loop : loops_) loop->Stop();
  if (metrics_) metrics_->Close();
  engine_.reset();  // Its threads may still be inside a loop's Post.
}

bool Daemon::AwaitLull(storage::TimePoint deadline) const {
  uint64_t seen = 0;
  storage::TimePoint last_arrival;
  for (storage::TimePoint now; (now = storage::Clock::now()) < deadline;) {
    uint64_t arrivals = 0;
    for (const auto& loop : loops_) arrivals += loop->arrivals();
    if (std::exchange(seen, arrivals) != arrivals) last_arrival = now;
    const bool idle = std::ranges::none_of(loops_, &Loop::active_calls);
    if (!idle) last_arrival = now;
    if (now - last_arrival >= kLull) return true;
    std::this_thread::sleep_for(milliseconds(2));
  }
  return false;
}

void Daemon::Drain() {
  for (const auto& loop : loops_) loop->Drain();
  engine_->Drain(kWorkGrace);
  // A closed connection at least tells a client to look for the next daemon.
  if (!AwaitLull(storage::Clock::now() + kReplyGrace)) {
    grpc_server_cancel_all_calls(server_->c_server());
  }
  // gRPC would wait for clients to hang up, which an idle one never does.
  server_->Shutdown(std::chrono::system_clock::now() + milliseconds(50));
}

}  // namespace inkwell::server
