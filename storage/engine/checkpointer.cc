#include "storage/engine/checkpointer.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "storage/engine/trouble.h"
#include "storage/sqlite/result_code.h"
#include "storage/sqlite/wal.h"

namespace inkwell::storage {
namespace {

constexpr size_t kFrameHeaderSize = 24;
constexpr int kFramesForWriterToCopy = 256;
constexpr int kMaxBackgroundPasses = 4;
constexpr int kUrgentRounds = 3;

constexpr Duration kReaderPatience = std::chrono::milliseconds(3);
constexpr Duration kUrgentReaderPatience = std::chrono::milliseconds(250);
constexpr Duration kEvictionPatience = std::chrono::seconds(2);
constexpr Duration kLitestreamPatience = std::chrono::seconds(3);

// Each process that has a database open in WAL mode keeps a shared lock on these bytes.
bool IsOpenInAnotherProcess(int database_descriptor) {
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0x40000002, .l_len = 510};
  return fcntl(database_descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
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
                           Snapshots& snapshots, int database_descriptor, WalIndex index)
    : snapshots_(snapshots),
      frame_size_(page_size + kFrameHeaderSize),
      database_descriptor_(database_descriptor),
      index_(index),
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
  MeasureRoom();
  SetWalPolicy(writer.handle(), *this);
  sqlite3_wal_hook(
      writer.handle(),
      [](void* self, sqlite3*, const char*, int frames) {
        static_cast<Checkpointer*>(self)->NoteFrames(frames);
        return SQLITE_OK;
      },
      this);
}

void Checkpointer::NoteFrames(int frames) {
  const int before = frames_.exchange(frames);
  last_growth_ = frames > before ? frames - before : frames;
  if (frames > before) return;
  next_attempt_ = next_urgent_attempt_ = next_measurement_ = 0;
  holder_ = WalHolder::kLargeTransaction;
}

void Checkpointer::MeasureRoom() {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(
      sqlite3_filename_wal(sqlite3_db_filename(writer_->handle(), "main")), error);
  room_ = WalRoom::Measure(writer_->settings(), database_descriptor_, error ? 0 : size);
  next_measurement_ = frames_ + frames_to_start() / 8;
}

int Checkpointer::frames_to_start() const {
  return static_cast<int>(std::max<size_t>(4, room_.usual / frame_size_));
}

// The last part of the limit is left for the group that crosses the line.
int Checkpointer::frames_to_insist() const {
  return static_cast<int>(std::max<size_t>(4, room_.limit / frame_size_)) - frames_to_start();
}

// Litestream goes on from the last frame that it has sent if that is still in the file, and so
// misses the frames after it once the WAL has started over. Without that frame it sends a whole
// copy. It restarts the WAL itself only after it has sent everything, and needs no copy then.
bool Checkpointer::ShouldCut(int64_t file_size) {
  absl::MutexLock copying(copy_mutex_);
  const bool restart_is_ours = std::exchange(copied_all_, false);
  if (std::cmp_greater(file_size, room_.limit)) return true;
  if (!restart_is_ours && IsOpenInAnotherProcess(database_descriptor_)) return false;
  return IsReplicated();
}

bool Checkpointer::IsReplicated() {
  const absl::StatusOr<std::string> replicated =
      connection_->QueryText("SELECT 1 FROM sqlite_schema WHERE name = '_litestream_seq'");
  return !replicated.ok() || !replicated->empty();
}

void Checkpointer::AfterCommit() {
  const int frames = frames_;
  if (frames >= next_measurement_) MeasureRoom();
  const bool urgent = frames >= std::max(next_urgent_attempt_, frames_to_insist());
  if (frames < std::max(next_attempt_, frames_to_start()) && !urgent) return;
  if (urgent && LitestreamReads()) {
    PauseForLitestream();
    next_urgent_attempt_ = frames + static_cast<int>(room_.between_pauses / frame_size_);
    return;
  }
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
  next_attempt_ = frames + frames_to_start() / 4;
  if (urgent) next_urgent_attempt_ = frames + frames_to_insist() / 2;
}

bool Checkpointer::LitestreamReads() {
  absl::MutexLock copying(copy_mutex_);
  return IsOpenInAnotherProcess(database_descriptor_) && IsReplicated();
}

// Litestream tries a checkpoint each time that it looks, and succeeds if no commit comes between.
// It writes a row after each try. So once the WAL has grown, our own readers must be in its way.
void Checkpointer::PauseForLitestream() {
  holder_ = WalHolder::kOtherProcess;
  const TimePoint end = Clock::now() + kLitestreamPatience;
  const int paused_at = index_.frames();
  int failed_tries = 0;
  for (int seen = paused_at; Clock::now() < end;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const int frames = index_.frames();
    if (frames < paused_at || !IsOpenInAnotherProcess(database_descriptor_)) return;
    // The first may have begun before the pause.
    if (frames > std::exchange(seen, frames) && ++failed_tries == 2) AwaitReaders(/*urgent=*/true);
  }
  spdlog::warn("the WAL is at its limit, and writes are slowed until Litestream starts it over");
}

absl::StatusOr<Checkpointer::Outcome> Checkpointer::CopyAll() {
  snapshots_.AwaitCurrent(kUrgentReaderPatience, /*evict=*/false);
  const Progress progress = Copy();
  if (kBusy.Is(progress.status)) return Outcome();
  ABSL_RETURN_IF_ERROR(WithContext(progress.status, "the checkpoint failed"));
  if (progress.copied < progress.frames) return Outcome{.had_frames = true};
  snapshots_.AwaitCurrent(kUrgentReaderPatience, /*evict=*/false);
  absl::MutexLock copying(copy_mutex_);
  sqlite3_busy_handler(connection_->handle(), nullptr, nullptr);  // So that this cannot wait.
  const int code = sqlite3_wal_checkpoint_v2(connection_->handle(), "main",
                                             SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  if (code == SQLITE_IOERR_FSYNC) sync_failed_ = true;
  if (code == SQLITE_OK) NoteFrames(0);
  return Outcome{
      .copied_all = true, .emptied = code == SQLITE_OK, .had_frames = progress.frames > 0};
}

// Readers of an older commit keep its successors from being copied. SQLite has four marks for the
// commits that readers see, and while all are in use a new reader shares an older one. Such a
// reader outlasts the first wait, so an incomplete copy does not yet point to another process.
void Checkpointer::MakeReadyForReset(bool urgent) {
  for (int round = 0; round < (urgent ? kUrgentRounds : 1); ++round) {
    if (!AwaitReaders(urgent)) return;
    if (const Progress progress = Copy(); progress.copied < progress.frames) continue;
    holder_ = WalHolder::kLargeTransaction;
    // Readers that begin from here on use the database alone. Those that began during the copy are
    // spared if one large transaction has just taken the WAL to its limit, as an import does.
    const bool in_one_leap = next_urgent_attempt_ == 0 && last_growth_ > frames_to_insist() / 2;
    AwaitReaders(urgent && !in_one_leap);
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
  if (index_.AnotherProcessIsBehind()) {  // Ending our reads would gain nothing.
    holder_ = WalHolder::kOtherProcess;
    return false;
  }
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
  if (progress.copied == progress.frames) copied_all_ = true;
  if (code == SQLITE_OK && progress.copied > 0) code = SyncDatabase(*connection_);
  if (code == SQLITE_OK) return progress;
  const absl::Status status =
      StatusOfResultCode(code, sqlite3_errstr(code), errno, connection_->settings());
  LogIfTrouble(WithContext(status, "a checkpoint failed"));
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
