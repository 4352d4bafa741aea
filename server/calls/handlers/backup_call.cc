#include "server/calls/handlers/backup_call.h"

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
    owner.source_.reset();
    return absl::OkStatus();
  }
  if (!owner.source_) {
    ABSL_ASSIGN_OR_RETURN(owner.source_, storage::BackupSource::Copy(connection));
  }
  ABSL_ASSIGN_OR_RETURN(const v1::BackupResponse message, owner.source_->NextMessage());
  owner.message_ = message.SerializeAsString();
  if (!message.sha256().empty()) owner.source_.reset();
  return absl::OkStatus();
}

void BackupCall::OnMessage(Received message) {
  v1::BackupRequest request;
  if (auto parsed = ParseSmallRequest(message->bytes(), request); !parsed.ok()) {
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
    job_.Renew();
  } else if (unsent_messages() > 1) {
    return;
  }
  job_queued_ = true;
  engine().Submit(storage::Engine::Side::kRead, job_.HandOver());
}

void BackupCall::OnJobDone(const absl::Status& status) {
  job_queued_ = false;
  if (job_.discards) return;
  if (status.ok()) Write(std::exchange(message_, {}));
  if (!status.ok() || !source_) Finish(status);
  Advance();
}

}  // namespace inkwell::server
