#include "storage/engine/checkpointer.h"

#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include <cerrno>

#include "storage/sqlite/result_code.h"
#include "storage/sqlite/wal_file.h"

namespace inkwell::storage {
namespace {

constexpr size_t kFrameHeaderSize = 24;
constexpr int kFramesForWriterToCopy = 256;
constexpr int kMaxBackgroundPasses = 4;
constexpr int kUrgentRounds = 3;

constexpr Duration kReaderPatience = std::chrono::milliseconds(3);
constexpr Duration kUrgentReaderPatience = std::chrono::milliseconds(250);
constexpr Duration kEvictionPatience = std::chrono::seconds(2);

int FramesIn(size_t bytes, size_t page_size) {
  return static_cast<int>(std::max<size_t>(4, bytes / (page_size + kFrameHeaderSize)));
}

// A checkpoint syncs the database only if it reached the end of the WAL, which would leave all of
// that wait to the writer.
int SyncDatabase(Connection& connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  return file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
}

}  // namespace

Checkpointer::Checkpointer(std::unique_ptr<Connection> connection, size_t page_size,
                           Snapshots& snapshots)
    : snapshots_(snapshots),
      frames_to_start_(FramesIn(UsualWalSize(connection->settings()), page_size)),
      // The last part of the limit is left for the group that crosses the line.
      frames_to_insist_(FramesIn(connection->settings().max_wal_size, page_size) -
                        frames_to_start_),
      connection_(std::move(connection)),
      thread_([this] { CopyInBackground(); }) {
  KeepWalOnClose(*connection_);  // The writer's connection decides about the last checkpoint.
}

Checkpointer::~Checkpointer() {
  {
    absl::MutexLock lock(mutex_);
    background_ = Background::kStopping;
  }
  thread_.join();
  if (sync_failed_) KeepWalOnClose(*writer_);
}

void Checkpointer::Watch(Connection& writer) {
  writer_ = &writer;
  sqlite3_wal_hook(
      writer.handle(),
      [](void* context, sqlite3*, const char*, int frames) {
        auto& self = *static_cast<Checkpointer*>(context);
        if (frames <= self.frames_.exchange(frames)) {
          self.next_attempt_ = self.frames_to_start_;
          self.next_urgent_attempt_ = self.frames_to_insist_;
          self.holder_ = WalHolder::kLargeTransaction;
        }
        return SQLITE_OK;
      },
      this);
}

void Checkpointer::AfterCommit() {
  const int frames = frames_;
  const bool urgent = frames >= next_urgent_attempt_;
  if (frames < next_attempt_ && !urgent) return;
  {
    absl::MutexLock lock(mutex_);
    if (background_ == Background::kCaughtUp) {
      background_ = Background::kIdle;
    } else if (!urgent) {
      background_ = Background::kCopying;
      return;
    }
  }
  MakeReadyForReset(urgent);
  next_attempt_ = frames + frames_to_start_ / 4;
  if (urgent) next_urgent_attempt_ = frames + frames_to_insist_ / 2;
}

absl::StatusOr<bool> Checkpointer::CopyAll() {
  snapshots_.AwaitCurrent(kUrgentReaderPatience, /*evict=*/false);
  const Progress progress = Copy();
  if (kBusy.Is(progress.status)) return false;
  ABSL_RETURN_IF_ERROR(WithContext(progress.status, "the checkpoint failed"));
  if (progress.copied < progress.frames) return false;
  snapshots_.AwaitCurrent(kUrgentReaderPatience, /*evict=*/false);
  absl::MutexLock copying(copy_mutex_);
  sqlite3_busy_handler(connection_->handle(), nullptr, nullptr);  // So that this cannot wait.
  const int code = sqlite3_wal_checkpoint_v2(connection_->handle(), "main",
                                             SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  if (code == SQLITE_IOERR_FSYNC) sync_failed_ = true;
  if (code == SQLITE_OK) {
    frames_ = 0;
    next_attempt_ = frames_to_start_;
    next_urgent_attempt_ = frames_to_insist_;
  }
  return true;
}

// Readers of an older commit keep its successors from being copied. SQLite has four marks for the
// commits that readers see, and while all are in use a new reader shares an older one. Such a
// reader outlasts the first wait, so an incomplete copy does not yet point to another process.
void Checkpointer::MakeReadyForReset(bool urgent) {
  for (int round = 0; round < (urgent ? kUrgentRounds : 1); ++round) {
    if (!AwaitReaders(urgent)) return;
    if (const Progress progress = Copy(); progress.copied < progress.frames) continue;
    holder_ = WalHolder::kLargeTransaction;
    AwaitReaders(urgent);  // Readers that begin from here on use the database alone.
    return;
  }
  holder_ = WalHolder::kOtherProcess;
  if (urgent) spdlog::warn("the WAL is at its limit, and another process keeps it from a reset");
}

bool Checkpointer::AwaitReaders(bool urgent) {
  if (snapshots_.pinned()) {
    holder_ = WalHolder::kLongRead;
    return false;
  }
  if (!urgent) return snapshots_.AwaitCurrent(kReaderPatience, /*evict=*/false);
  if (snapshots_.AwaitCurrent(kUrgentReaderPatience, /*evict=*/false)) return true;
  holder_ = WalHolder::kLongRead;
  spdlog::warn("the WAL is at its limit: ending the reads that hold it");
  return snapshots_.AwaitCurrent(kEvictionPatience, /*evict=*/true);
}

Checkpointer::Progress Checkpointer::Copy() {
  absl::MutexLock copying(copy_mutex_);
  // A later sync would succeed without storing what the failed one dropped.
  if (sync_failed_) return {.frames = frames_, .status = kIoError("a sync has failed")};
  Progress progress;
  int code = sqlite3_wal_checkpoint_v2(connection_->handle(), "main", SQLITE_CHECKPOINT_PASSIVE,
                                       &progress.frames, &progress.copied);
  if (code == SQLITE_OK && progress.copied > 0) code = SyncDatabase(*connection_);
  if (code == SQLITE_OK) return progress;
  const absl::Status status =
      StatusOfResultCode(code, sqlite3_errstr(code), errno, connection_->settings());
  if (!kBusy.Is(status)) spdlog::error("a checkpoint failed: {}", status.message());
  if (code == SQLITE_IOERR_FSYNC) sync_failed_ = true;
  return {.frames = frames_, .copied = 0, .status = status};
}

void Checkpointer::CopyInBackground() {
  const auto wanted = [this] {
    return background_ == Background::kCopying || background_ == Background::kStopping;
  };
  while (true) {
    {
      absl::MutexLock lock(mutex_, absl::Condition(&wanted));
      if (background_ == Background::kStopping) return;
    }
    for (int pass = 0; pass < kMaxBackgroundPasses; ++pass) {
      const int copied = Copy().copied;  // Before `frames_` is read, which grows meanwhile.
      if (frames_ - copied <= kFramesForWriterToCopy) break;
    }
    absl::MutexLock lock(mutex_);
    if (background_ == Background::kCopying) background_ = Background::kCaughtUp;
  }
}

}  // namespace inkwell::storage
