#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <thread>

#include "storage/engine/activity.h"
#include "storage/engine/chore.h"
#include "storage/engine/job.h"
#include "storage/engine/quick_reader.h"
#include "storage/engine/session.h"
#include "storage/engine/shared_syncs.h"
#include "storage/engine/snapshots.h"
#include "storage/engine/statistics.h"
#include "storage/engine/writer_listeners.h"

namespace inkwell::storage {

class Checkpointer;
class CopySource;
class Primary;
class ReadPool;
class Writer;

// One open database: its writer, its readers and its checkpoints. Thread-safe.
class Engine {
 public:
  enum class Side { kRead, kWrite };

  // Opens or creates the file, and applies no migration.
  static absl::StatusOr<std::unique_ptr<Engine>> Open(const std::string& path,
                                                      const Settings& settings,
                                                      WriterListeners listeners = {});

  // Drains at once, unless Drain gave more time. Quick readers must be gone.
  ~Engine();

  // Fails if a job of this size would take its queue past the limit. Ask before queueing: a unary
  // call is then refused, and a stream waits.
  absl::Status CheckRoom(Side side, size_t bytes) const;

  // Writes run in the order of these calls.
  void Submit(Side side, Job* job);
  void Write(std::span<Job* const> jobs);
  // Call when a queued read's MayStart may have become true.
  void ReconsiderReads();

  struct SessionOptions {
    Deadline deadline;
    size_t bytes = 0;
    Duration idle_timeout{};  // May lengthen the usual limit; for the writer, while nobody waits.
    bool may_change_schema = false;
    bool may_stall = false;
    bool deadline_is_for_start = false;  // Its owner then keeps those of the steps.
  };

  // Queues a session. Keep it until the owner hears that it has ended.
  std::unique_ptr<Session> Begin(Side side, Session::Owner& owner, const SessionOptions& options);

  // Has the writer run `step` after each `interval`, and again while it says there is more.
  void AddChore(std::string name, Duration interval, Chore::Step step);

  // For a job that is outside a transaction. Says whether all of the WAL was copied; see
  // Checkpointer::CopyAll.
  absl::StatusOr<bool> Checkpoint();

  absl::StatusOr<std::unique_ptr<QuickReader>> NewQuickReader(size_t cache_size);

  // With Settings::read_only, takes up a new version of the file, or halts while there is no
  // sound one. Says whether either happened. One thread at a time.
  bool FollowFile();

  // Refuses new work, ends idle sessions, and fails what is not done within `grace`.
  void Drain(Duration grace);

  // These three wait for neither the writer nor a reader.
  Statistics GetStatistics() const;
  ActivityList ListActivity() const;
  // Makes the job that was shown with this id fail soon, and change nothing.
  absl::Status Cancel(uint64_t id);

  bool halted() const { return halted_; }
  const Settings& settings() const { return settings_; }
  const std::string& path() const;

 private:
  explicit Engine(const Settings& settings);
  absl::Status Start(const std::string& path, WriterListeners listeners);
  ReadSource& read_source() const;
  void StartReadersAndTicker();
  void SubmitDueChores();
  Session::Rules WriteRules(Duration idle_timeout);
  Session::Rules ReadRules(Duration idle_timeout);

  // In the order of their dependence.
  const Settings settings_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> halted_ = false;
  const TimePoint opened_at_ = Clock::now();
  std::atomic<size_t> write_sessions_ = 0;
  std::atomic<size_t> read_sessions_ = 0;
  Snapshots snapshots_;
  SharedSyncs syncs_;
  std::unique_ptr<CopySource> replica_;  // If read-only, in place of all from here to the writer.
  std::unique_ptr<Primary> primary_;
  std::unique_ptr<Connection> write_connection_;
  std::unique_ptr<Checkpointer> checkpointer_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<ReadPool> read_pool_;
  absl::Mutex chores_mutex_;
  std::list<Chore> chores_ ABSL_GUARDED_BY(chores_mutex_);
  std::jthread ticker_;
};

}  // namespace inkwell::storage
