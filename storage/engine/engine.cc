#include "storage/engine/engine.h"

#include <condition_variable>
#include <mutex>

#include "storage/engine/checkpointer.h"
#include "storage/engine/follower.h"
#include "storage/engine/primary.h"
#include "storage/engine/read_pool.h"
#include "storage/engine/replica.h"
#include "storage/engine/writer.h"
#include "storage/sqlite/wal.h"

namespace inkwell::storage {
namespace {

absl::Status TimedOutTransaction(std::string_view what, std::string_view flag, Duration limit) {
  return WithMetadata(
      kTransactionTimedOut("rolled back: ", what, " ",
                           absl::FormatDuration(absl::FromChrono(limit)), " (--", flag, ")"),
      "limit", flag);
}

}  // namespace

Engine::Engine(const Settings& settings) : settings_(settings) {}

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(const std::string& path,
                                                     const Settings& settings,
                                                     WriterListeners listeners) {
  std::unique_ptr<Engine> engine(new Engine(settings));
  if (settings.read_only) {
    ABSL_ASSIGN_OR_RETURN(engine->replica_, (settings.follow ? Follower::Open : Replica::Open)(
                                                path, engine->settings_));
    engine->StartReadersAndTicker();
    return engine;
  }
  ABSL_ASSIGN_OR_RETURN(engine->primary_, Primary::Claim(path, engine->settings_, engine->syncs_));
  ABSL_RETURN_IF_ERROR(WithContext(engine->Start(engine->path(), std::move(listeners)), path));
  return engine;
}

absl::Status Engine::Start(const std::string& path, WriterListeners listeners) {
  constexpr auto kReadWrite = Connection::Mode::kReadWrite;
  ABSL_ASSIGN_OR_RETURN(
      write_connection_,
      Connection::Open(path, settings_, {kReadWrite, settings_.writer_cache_size}));
  ABSL_RETURN_IF_ERROR(SecureWal(*write_connection_));
  ABSL_RETURN_IF_ERROR(primary_->ClaimSidecars());
  ABSL_ASSIGN_OR_RETURN(const std::string page_size,
                        write_connection_->QueryText("PRAGMA page_size"));
  ABSL_ASSIGN_OR_RETURN(auto connection, Connection::Open(path, settings_, {kReadWrite}));
  ABSL_RETURN_IF_ERROR(syncs_.Watch(*write_connection_));
  ABSL_RETURN_IF_ERROR(syncs_.Watch(*connection));
  checkpointer_ = std::make_unique<Checkpointer>(std::move(connection), std::stoul(page_size),
                                                 snapshots_, primary_->descriptor(),
                                                 WalIndex(primary_->index_descriptor()));
  checkpointer_->Watch(*write_connection_);
  listeners.on_halt = [this, tell = std::move(listeners.on_halt)]() mutable {
    halted_ = true;
    tell();
  };
  writer_ = std::make_unique<Writer>(*write_connection_, *primary_, *checkpointer_, syncs_,
                                     std::move(listeners));
  StartReadersAndTicker();
  return absl::OkStatus();
}

void Engine::StartReadersAndTicker() {
  read_pool_ = std::make_unique<ReadPool>(read_source(), settings_, snapshots_, syncs_);
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    for (int64_t tick = 1;
         !timer.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); }); ++tick) {
      if (writer_) {
        writer_->DropExpired();
        writer_->CheckFiles();
      }
      if (tick % (kRestInterval / kTick) == 0) {
        if (writer_) writer_->WakeToCheck();
        read_pool_->Rest();
      }
      read_pool_->Tick();
      SubmitDueChores();
    }
  });
}

Engine::~Engine() {
  if (!read_pool_) return;
  Drain({});
  ticker_ = {};
  read_pool_->Stop();
  if (writer_) writer_->Stop();
}

const std::string& Engine::path() const { return replica_ ? replica_->path() : primary_->path(); }

ReadSource& Engine::read_source() const {
  return replica_ ? static_cast<ReadSource&>(*replica_) : *primary_;
}

bool Engine::FollowFile() {
  if (!replica_ || !replica_->Refresh()) return false;
  halted_ = !replica_->status().ok();
  read_pool_->DropOutdated();
  return true;
}

absl::Status Engine::CheckRoom(Side side, size_t bytes) const {
  const bool write = side == Side::kWrite;
  if (write && !writer_) return absl::OkStatus();  // Write refuses it.
  const size_t queued = write ? writer_->queued_bytes() : read_pool_->queued_bytes();
  if (queued == 0 || queued + bytes <= settings_.max_queue_size) return absl::OkStatus();
  return PastLimit(kQueueFull, write ? "too many writes are waiting" : "too many reads are waiting",
                   "max-queue-size", settings_.max_queue_size);
}

void Engine::Write(std::span<Job* const> jobs) {
  if (writer_) return writer_->Submit(jobs);
  for (Job* job : jobs) job->Finish(ReadOnlyDaemon());
}

void Engine::Submit(Side side, Job* job) {
  side == Side::kWrite ? Write({&job, 1}) : read_pool_->Submit(job);
}
void Engine::ReconsiderReads() { read_pool_->Reconsider(); }

std::unique_ptr<Session> Engine::Begin(Side side, Session::Owner& owner,
                                       const SessionOptions& options) {
  auto session =
      std::make_unique<Session>(owner, side == Side::kWrite ? WriteRules(options.idle_timeout)
                                                            : ReadRules(options.idle_timeout));
  session->deadline = options.deadline;
  session->bytes = options.bytes;
  session->may_change_schema = options.may_change_schema;
  session->may_stall = options.may_stall;
  session->deadline_is_for_start = options.deadline_is_for_start;
  session->exclusive = true;
  Submit(side, session.get());
  return session;
}

Session::Rules Engine::WriteRules(Duration idle_timeout) {
  const auto check_time = [this, idle_timeout](Duration age, Duration idle) {
    if (draining_ && idle > Duration::zero()) return ShuttingDown();
    if (age > settings_.write_total_timeout) {
      return TimedOutTransaction("the transaction was open for more than", "write-total-timeout",
                                 settings_.write_total_timeout);
    }
    if (idle > settings_.write_idle_timeout &&
        (idle > idle_timeout || writer_->has_waiting_callers())) {
      return TimedOutTransaction("the transaction was idle for more than", "write-idle-timeout",
                                 settings_.write_idle_timeout);
    }
    if (age > settings_.write_contended_timeout && writer_->has_waiting_callers()) {
      return TimedOutTransaction("others wait to write, and the transaction was open for more than",
                                 "write-contended-timeout", settings_.write_contended_timeout);
    }
    return absl::OkStatus();
  };
  return {.may_stay_open = [](const Session&) { return absl::OkStatus(); },
          .before_reply = [](Connection&) { return absl::OkStatus(); },
          .check_time = check_time,
          .open_sessions = write_sessions_};
}

Session::Rules Engine::ReadRules(Duration idle_timeout) {
  const Duration limit = std::max(idle_timeout, settings_.read_idle_timeout);
  const auto check_time = [this, limit](Duration, Duration idle) {
    if (draining_ && idle >= kTick) return ShuttingDown();
    if (idle <= limit) return absl::OkStatus();
    return TimedOutTransaction("the read was idle for more than", "read-idle-timeout", limit);
  };
  return {
      .may_stay_open = [this](const Session& session) { return read_pool_->MarkLong(&session); },
      .before_reply = [this](Connection& reader) { return syncs_.Await(syncs_.TicketOf(reader)); },
      .check_time = check_time,
      .open_sessions = read_sessions_};
}

void Engine::AddChore(std::string name, Duration interval, Chore::Step step) {
  if (!writer_) return;
  absl::MutexLock lock(chores_mutex_);
  chores_.emplace_back(std::move(name), interval, std::move(step));
}

absl::StatusOr<bool> Engine::Checkpoint() {
  ABSL_ASSIGN_OR_RETURN(const Checkpointer::Outcome outcome, checkpointer_->CopyAll());
  return outcome.copied_all;
}

void Engine::SubmitDueChores() {
  absl::MutexLock lock(chores_mutex_);
  for (Chore& chore : chores_) {
    if (!halted_ && chore.TakeIfDue(Clock::now())) Submit(Side::kWrite, &chore);
  }
}

absl::StatusOr<std::unique_ptr<QuickReader>> Engine::NewQuickReader(size_t cache_size) {
  auto reader = std::make_unique<QuickReader>(read_source(), snapshots_, syncs_,
                                              Connection::Options{.cache_size = cache_size});
  ABSL_RETURN_IF_ERROR(reader->CatchUp());
  return reader;
}

void Engine::Drain(Duration grace) {
  if (draining_.exchange(true)) return;
  const TimePoint deadline = Clock::now() + grace;
  if (writer_) writer_->Drain(deadline);
  read_pool_->Drain(deadline);
}

}  // namespace inkwell::storage
