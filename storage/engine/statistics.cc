// How each part of the engine fills in its Statistics.
#include "storage/engine/statistics.h"

#include <filesystem>

#include "storage/engine/backup_mark.h"
#include "storage/engine/checkpointer.h"
#include "storage/engine/copy_source.h"
#include "storage/engine/engine.h"
#include "storage/engine/read_pool.h"
#include "storage/engine/writer.h"

namespace inkwell::storage {
namespace {

uint64_t SizeIfPresent(const std::string& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

}  // namespace

Statistics Engine::GetStatistics() const {
  Statistics statistics{.uptime = Clock::now() - opened_at_,
                        .file_bytes = SizeIfPresent(path()),
                        .wal_bytes = SizeIfPresent(path() + "-wal"),
                        .open_write_transactions = write_sessions_,
                        .open_read_transactions = read_sessions_,
                        .backup_age = AgeOfFile(BackupMarkOf(path()))};
  if (replica_) replica_->Report(statistics);
  if (checkpointer_ && statistics.wal_bytes > settings_.max_wal_size) {
    statistics.wal_holder = checkpointer_->holder();
  }
  if (writer_) writer_->Report(statistics);
  read_pool_->Report(statistics);
  return statistics;
}

void Writer::Report(Statistics& statistics) const {
  absl::MutexLock lock(mutex_);
  statistics.queued_writes = queue_.size();
  statistics.queued_write_bytes = queue_.bytes();
}

void ReadPool::Report(Statistics& statistics) {
  absl::MutexLock lock(mutex_);
  statistics.queued_reads = queue_.size();
  statistics.running_reads = short_jobs_ + long_jobs_;
  const TimePoint now = Clock::now();
  for (const Reader& reader : readers_) {
    if (reader.job == nullptr) continue;
    statistics.oldest_reader = std::max(statistics.oldest_reader, now - reader.started);
  }
}

}  // namespace inkwell::storage
