#pragma once

#include "server/calls/call_job.h"
#include "storage/maintenance/backup_source.h"

namespace inkwell::server {

// AdminService.Backup. One job on a reader copies a snapshot; later ones each read a message from
// the copy when the stream has room. So a slow client holds neither the WAL nor a thread.
class BackupCall final : public Call {
 public:
  explicit BackupCall(Arrival arrival) : Call(std::move(arrival)) {}
  ~BackupCall() override;

 private:
  // While it is queued, `source_` and `message_` belong to it.
  struct FileJob final : CallJob {
    explicit FileJob(BackupCall& call) : CallJob(call), owner(call) {}
    absl::Status Run(storage::Connection& connection) override;
    void OnFinished(const absl::Status& status) override { owner.OnJobDone(status); }

    BackupCall& owner;
    bool discards = false;  // Freeing a large file is too slow for the loop.
    bool gave_up_place = false;
  };

  void OnMessage(Received message) override;
  void OnWritten(size_t /*bytes*/) override { Advance(); }
  void OnCancelled() override { Advance(); }

  void Advance();
  void OnJobDone(const absl::Status& status);

  std::unique_ptr<storage::BackupSource> source_;  // Null again after the last message.
  std::string message_;
  FileJob job_{*this};
  bool admitted_ = false;
  bool job_queued_ = false;
};

}  // namespace inkwell::server
