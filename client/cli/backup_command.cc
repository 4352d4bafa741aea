// inkwell backup and restore. Both fill a temporary file, verify it, and only then name it.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/sha256.h"
#include "client/cli/backup_folder.h"
#include "client/cli/command.h"
#include "client/cli/shell/interrupts.h"
#include "storage/maintenance/check.h"
#include "storage/maintenance/restore.h"
#include "storage/outbox/tables.h"

namespace inkwell::cli {
namespace {

struct BackupArguments {
  std::string backup;
  std::string new_path;
  size_t keep = 0;  // If not 0, `backup` is a folder.
  bool accept_findings = false;
  bool accept_bad_rows = false;
};

// One line on a terminal, rewritten in place and erased at the end.
class ProgressLine {
 public:
  ~ProgressLine() { Show(""); }

  void Show(const std::string& text) {
    if (on_terminal_ && std::exchange(shown_, text) != text) std::cerr << "\r\x1b[K" + text;
  }

 private:
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::string shown_;
};

// Has a service manager's SIGTERM clean up as Ctrl-C does. Call it while there is an Interrupts.
[[nodiscard]] auto TreatTerminationAsInterrupt() {
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  sigaction(SIGTERM, &action, nullptr);
  return absl::Cleanup([] { std::signal(SIGTERM, SIG_DFL); });
}

const auto kFailIfInterrupted = [] {
  return Interrupts::Take() ? kCancelled("interrupted; no file was written") : absl::OkStatus();
};

absl::Status JudgeFindings(const v1::CheckResponse& checked, const BackupArguments& arguments) {
  for (const std::string& part : checked.unchecked()) {
    std::cerr << "inkwell: unchecked: " << Printable(part) << '\n';
  }
  for (const std::string& finding : checked.findings()) {
    std::cerr << "inkwell: finding: " << Printable(finding) << '\n';
  }
  if (checked.findings().empty() || arguments.accept_findings) return absl::OkStatus();
  if (arguments.accept_bad_rows &&
      std::ranges::all_of(checked.findings(), storage::IsAboutBadRows)) {
    return absl::OkStatus();
  }
  return storage::kCheckFailed("no file was written; --accept-findings writes it nonetheless");
}

// Gives what the daemon said of the bytes, once they have matched it.
absl::StatusOr<v1::BackupResponse> Download(Stream<v1::BackupResponse>& stream,
                                            storage::StagedDatabase& staged,
                                            ProgressLine& progress) {
  progress.Show("copying a snapshot");
  v1::BackupResponse summary;
  Sha256 hash;
  uint64_t received = 0;
  for (v1::BackupResponse message; stream.Read(message);) {
    ABSL_RETURN_IF_ERROR(kFailIfInterrupted());
    ABSL_RETURN_IF_ERROR(staged.Append(message.data()));
    hash.Add(message.data());
    received += message.data().size();
    message.clear_data();
    summary.MergeFrom(message);
    progress.Show(absl::StrCat("received ", received / storage::kMiB, " of ",
                               summary.total_bytes() / storage::kMiB, " MiB"));
  }
  ABSL_RETURN_IF_ERROR(kFailIfInterrupted());
  ABSL_RETURN_IF_ERROR(stream.status());
  if (received == summary.total_bytes() && hash.Finish() == summary.sha256()) return summary;
  return storage::kCorrupt("the bytes that arrived are not those that the daemon sent");
}

absl::Status RunBackup(const BackupArguments& arguments, Session& session) {
  Interrupts interrupts;
  const auto termination = TreatTerminationAsInterrupt();
  const std::string file = arguments.keep > 0 ? NewBackupIn(arguments.backup) : arguments.backup;
  ABSL_ASSIGN_OR_RETURN(const auto staged, storage::StagedDatabase::Create(file));
  const auto stream = session.client.Backup(session.call);
  const auto cancelling = interrupts.Cancelling([&] { stream->Cancel(); });
  ProgressLine progress;
  ABSL_ASSIGN_OR_RETURN(const v1::BackupResponse summary, Download(*stream, *staged, progress));
  progress.Show("verifying");
  ABSL_ASSIGN_OR_RETURN(const v1::CheckResponse checked, staged->Check(kFailIfInterrupted));
  progress.Show("");
  ABSL_RETURN_IF_ERROR(JudgeFindings(checked, arguments));
  const auto bytes = [](const v1::AppliedMigration& row) { return row.SerializeAsString(); };
  if (!std::ranges::equal(checked.migrations(), summary.migrations(), {}, bytes, bytes)) {
    return storage::kCorrupt("the copy does not have the module versions of the snapshot");
  }
  ABSL_RETURN_IF_ERROR(kFailIfInterrupted());
  ABSL_RETURN_IF_ERROR(staged->Publish());
  if (arguments.keep > 0) {
    ABSL_RETURN_IF_ERROR(RemoveOlderBackups(file, arguments.keep));
    ABSL_RETURN_IF_ERROR(WithContext(session.client.RecordBackup(session.call),
                                     "the backup is stored, but not recorded"));
  }
  v1::StatementResult report = NewReport({"file", "bytes", "sha256"});
  *report.add_rows() = BatchRow(Excerpt(file, 4 * storage::kKiB),
                                static_cast<int64_t>(summary.total_bytes()), summary.sha256());
  return session.output.Print(report);
}

absl::Status RunRestore(const BackupArguments& arguments) {
  const Interrupts interrupts;
  const auto termination = TreatTerminationAsInterrupt();
  ABSL_ASSIGN_OR_RETURN(const auto staged, storage::StagedDatabase::Create(arguments.new_path));
  ABSL_RETURN_IF_ERROR(storage::CopyBackup(arguments.backup, *staged, kFailIfInterrupted));
  ABSL_ASSIGN_OR_RETURN(const v1::CheckResponse checked, staged->Check(kFailIfInterrupted));
  ABSL_RETURN_IF_ERROR(JudgeFindings(checked, arguments));
  ABSL_RETURN_IF_ERROR(staged->Change(storage::StartNewOutboxEpoch));
  ABSL_RETURN_IF_ERROR(kFailIfInterrupted());
  ABSL_RETURN_IF_ERROR(staged->Publish());
  return WriteStdout(
      absl::StrCat("restored ", Printable(arguments.new_path), " with a new outbox epoch\n"));
}

}  // namespace

void AddBackupCommands(Commands& commands, CLI::App& app) {
  const auto arguments = std::make_shared<BackupArguments>();
  CLI::App& backup = commands.Add(app, "backup", "Write a verified copy of the running database",
                                  [=](Session& session) { return RunBackup(*arguments, session); });
  backup.add_option("file", arguments->backup, "A new file on this machine")
      ->type_name("FILE")
      ->required();
  backup
      .add_option("--keep", arguments->keep,
                  "FILE is a folder: add a backup, keep the newest N, and record it")
      ->type_name("N")
      ->check(CLI::Range(1, 100'000).description(""));
  CLI::App& restore =
      commands.AddOffline(app, "restore", "Make a new database from a backup, without a daemon",
                          [=] { return RunRestore(*arguments); });
  restore.add_option("backup", arguments->backup, "It is only read")
      ->type_name("BACKUP")
      ->required();
  restore.add_option("new-path", arguments->new_path, "It must not exist")
      ->type_name("NEW_PATH")
      ->required();
  for (CLI::App* command : {&backup, &restore}) {
    command->add_flag("--accept-findings", arguments->accept_findings,
                      "Write the file even if its check has findings");
    command->add_flag("--accept-bad-rows", arguments->accept_bad_rows,
                      "The same, but only for rows without a parent and malformed exact values");
  }
}

}  // namespace inkwell::cli
