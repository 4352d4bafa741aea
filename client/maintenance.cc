// The part of Client that measures, checks, compacts and backs up the database.
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "client/internal/long_call.h"
#include "client/internal/server_stream.h"

namespace inkwell {
namespace {

constexpr client_internal::Method kListTables{"/inkwell.v1.AdminService/ListTables"};
constexpr client_internal::Method kCheck{"/inkwell.v1.AdminService/Check"};
constexpr client_internal::Method kCheckpoint{"/inkwell.v1.AdminService/Checkpoint"};
constexpr client_internal::Method kVacuum{"/inkwell.v1.AdminService/Vacuum"};
constexpr client_internal::Method kRecordBackup{"/inkwell.v1.AdminService/RecordBackup"};
constexpr char kBackupPath[] = "/inkwell.v1.AdminService/Backup";

}  // namespace

absl::StatusOr<v1::ListTablesResponse> Client::ListTables(CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::ListTablesResponse>(kListTables, v1::ListTablesRequest(), options);
}

absl::StatusOr<v1::CheckResponse> Client::Check(CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::CheckResponse>(kCheck, v1::CheckRequest(), options);
}

absl::StatusOr<v1::CheckpointResponse> Client::Checkpoint(CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::CheckpointResponse>(kCheckpoint, v1::CheckpointRequest(), options);
}

absl::StatusOr<v1::VacuumResponse> Client::Vacuum(CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::VacuumResponse>(kVacuum, v1::VacuumRequest(), options);
}

absl::Status Client::RecordBackup(CallOptions options) {
  return dispatcher_
      ->Await<v1::RecordBackupResponse>(kRecordBackup, v1::RecordBackupRequest(), options)
      .status();
}

std::unique_ptr<Stream<v1::BackupResponse>> Client::Backup(CallOptions options) {
  return client_internal::OpenStream<v1::BackupResponse>(connection_, kBackupPath,
                                                         v1::BackupRequest(), options);
}

}  // namespace inkwell
