#include "server/handlers/backup_call.h"

#include <semaphore>

namespace inkwell::server {
namespace {

constexpr ErrorKind kTooManyBackups{absl::StatusCode::kResourceExhausted, "TOO_MANY_BACKUPS"};

// Each needs as much disk as the database.
constexpr int kMaxBackups = 2;
std::counting_semaphore<kMaxBackups> backup_places(kMaxBackups);

}  // namespace

BackupCall::~BackupCall() {
  if (admitted_ && !job_.gave_up_place) backup_places.release();
}

absl::Status BackupCall::FileJob::Run(storage::Connection& connection) {
  if (discards) {
    gave_up_place = true;
    backup_places.release();
    call.source_.reset();
    return absl::OkStatus();
  }
  if (!call.source_) {
    ABSL_ASSIGN_OR_RETURN(call.source_, storage::BackupSource::Copy(connection));
  }
  ABSL_ASSIGN_OR_RETURN(const v1::BackupResponse message, call.source_->NextMessage());
  call.message_ = message.SerializeAsString();
  if (!message.sha256().empty()) call.source_.reset();
  return absl::OkStatus();
}

void BackupCall::FileJob::Finish(absl::Status status) {
  call.loop().Post([&owner = call, status = std::move(status)] {
    owner.OnJobDone(status);
    owner.Release();
  });
}

void BackupCall::OnMessage(ReceivedBytes message) {
  v1::BackupRequest request;
  if (auto parsed = ParseSmallRequest(message.view(), request); !parsed.ok()) {
    return Finish(parsed);
  }
  admitted_ = backup_places.try_acquire();
  if (!admitted_) return Finish(kTooManyBackups(kMaxBackups, " backups are running already"));
  job_.deadline = CallerDeadline();
  job_.may_hold_wal = true;
  Advance();
}

void BackupCall::Advance() {
  if (!admitted_ || job_queued_ || job_.discards) return;
  if (finishing() || cancelled()) {
    if (!source_) return;
    job_.discards = true;
    job_.deadline = {};
  } else if (unsent_messages() > 1) {
    return;
  }
  job_queued_ = true;
  Hold();
  engine().Submit(storage::Engine::Side::kRead, &job_);
}

void BackupCall::OnJobDone(const absl::Status& status) {
  job_queued_ = false;
  if (job_.discards) return;
  if (status.ok()) Write(std::exchange(message_, {}));
  if (!status.ok() || !source_) Finish(status);
  Advance();
}

}  // namespace inkwell::server
