#include "server/daemon.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/server_builder.h>

#include <algorithm>

#include "server/handlers/methods.h"
#include "server/unix_socket.h"
#include "storage/sql/idempotency.h"

namespace inkwell::server {
namespace {

using std::chrono::milliseconds;

// On shutdown, queued and running work gets the first, and its replies the rest of the second.
constexpr milliseconds kWorkGrace(2000);
constexpr milliseconds kReplyGrace(2500);

constexpr size_t kQuickReaderCaches = 32 * storage::kMiB;  // Shared out among the loops.

// Above --max-request-size, so that an oversized Pipeline call can be refused alone.
constexpr size_t kMessageSlack = 8 * storage::kMiB;

// The writer and the readers need cores too.
size_t LoopCount() { return std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U); }

absl::StatusOr<std::vector<std::filesystem::path>> FreeSocketPaths(const Flags& flags) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& address : flags.listen) {
    ABSL_ASSIGN_OR_RETURN(paths.emplace_back(), FreeSocketPath(address));
  }
  return paths;
}

}  // namespace

Daemon::Daemon() : services_(AllMethods()) {}

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Start(const Flags& flags) {
  // Before the database is created, so that a refusal changes nothing.
  ABSL_ASSIGN_OR_RETURN(const auto sockets, FreeSocketPaths(flags));
  std::unique_ptr<Daemon> daemon(new Daemon);
  const auto report_halt = [self = daemon.get()] {
    for (const auto& loop : self->loops_) loop->ReportWriterHalted();
  };
  const auto report_commit = [self = daemon.get()] {
    for (const auto& loop : self->loops_) loop->ReportAnnouncedCommit();
  };
  ABSL_ASSIGN_OR_RETURN(daemon->engine_, storage::Engine::Open(flags.database, flags.settings,
                                                               {report_halt, report_commit}));
  daemon->engine_->AddChore(
      "removing expired idempotency keys",
      std::min<storage::Duration>(flags.settings.idempotency_key_lifetime, std::chrono::minutes(1)),
      storage::RemoveExpiredKeys);
  const SocketDirectoryLock lock(sockets);
  ABSL_RETURN_IF_ERROR(FreeSocketPaths(flags).status());
  ABSL_RETURN_IF_ERROR(daemon->Listen(flags));
  return daemon;
}

absl::Status Daemon::Listen(const Flags& flags) {
  std::vector<std::unique_ptr<storage::QuickReader>> readers(LoopCount());
  for (auto& reader : readers) {
    ABSL_ASSIGN_OR_RETURN(reader, engine_->NewQuickReader(kQuickReaderCaches / readers.size()));
  }
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(flags.settings.max_request_size + kMessageSlack));
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  for (const std::string& address : flags.listen) {
    builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  }
  for (const auto& service : services_.all()) builder.RegisterService(service.get());
  for (auto& reader : readers) {
    loops_.push_back(
        std::make_unique<EventLoop>(builder.AddCompletionQueue(), *engine_, std::move(reader)));
  }
  server_ = builder.BuildAndStart();
  for (const auto& loop : loops_) loop->Start();
  if (!server_) return absl::UnavailableError("cannot listen on every address of --listen");
  for (const auto& loop : loops_) loop->Post([this, &loop] { services_.Accept(*loop); });
  return absl::OkStatus();
}

Daemon::~Daemon() {
  if (server_) Drain();
  for (const auto& loop : loops_) loop->Stop();
  engine_.reset();  // Its threads may still be inside a loop's Post.
}

void Daemon::Drain() {
  for (const auto& loop : loops_) loop->Drain();
  engine_->Drain(kWorkGrace);
  const storage::TimePoint deadline = storage::Clock::now() + kReplyGrace;
  while (std::ranges::any_of(loops_, &EventLoop::active_calls) &&
         storage::Clock::now() < deadline) {
    std::this_thread::sleep_for(milliseconds(2));
  }
  // gRPC would wait for clients to hang up, which an idle one never does.
  server_->Shutdown(std::chrono::system_clock::now() + milliseconds(50));
}

}  // namespace inkwell::server
