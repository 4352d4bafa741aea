#include "tests/bench/postgres_server.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace inkwell::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPostgresSettings[] = {
    "--listen_addresses=", "--fsync=on",         "--synchronous_commit=on", "--shared_buffers=1GB",
    "--max_wal_size=8GB",  "--min_wal_size=2GB", "--checkpoint_timeout=1h", "--jit=off",
};

// Makes an installation reachable for a user who may not enter the directories above it.
absl::Status Mirror(const fs::path& prefix, const fs::path& mirror) {
  constexpr auto kTree = fs::copy_options::recursive | fs::copy_options::copy_symlinks;
  std::error_code error;
  fs::copy(prefix, mirror, kTree | fs::copy_options::create_hard_links, error);
  if (error) {  // Hard links do not cross file systems.
    fs::remove_all(mirror, error);
    fs::copy(prefix, mirror, kTree, error);
  }
  return absl::ErrnoToStatus(error.value(), absl::StrCat("copying ", prefix.string()));
}

// conda's programs look for their files where they were installed. This replaces one in the mirror
// with a copy that names the mirror instead, padded with slashes to the same length.
absl::Status Relocate(std::string_view program, const std::string& prefix, const fs::path& mirror) {
  std::string padded = mirror;
  if (padded.size() > prefix.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("set a shorter TMPDIR: ", padded, " must be no longer than ", prefix));
  }
  padded.resize(prefix.size(), '/');
  const fs::path file = mirror / "bin" / program;
  const std::string bytes = absl::StrReplaceAll(test::ReadFile(file), {{prefix, padded}});
  // Writing through the hard link would change the original.
  if (unlink(file.c_str()) != 0) return absl::ErrnoToStatus(errno, file.string());
  test::WriteFile(file, bytes);
  if (chmod(file.c_str(), 0755) != 0) return absl::ErrnoToStatus(errno, file.string());
  return absl::OkStatus();
}

}  // namespace

absl::Status PostgresServer::Start(const fs::path& prefix) {
  fs::path home = (fs::absolute(prefix) / "bin").parent_path();  // No slash at the end.
  test::Command command{.environment = {"LC_ALL=C", "TZ=GMT"}, .directory = directory_.path()};
  if (geteuid() == 0) {
    const passwd* nobody = getpwnam("nobody");
    if (nobody == nullptr) return absl::NotFoundError("no user \"nobody\" to run PostgreSQL as");
    command.account = {nobody->pw_uid, nobody->pw_gid};
    const fs::path installed = std::exchange(home, directory_.File("pg"));
    ABSL_RETURN_IF_ERROR(Mirror(installed, home));
    ABSL_RETURN_IF_ERROR(Relocate("initdb", installed, home));
    ABSL_RETURN_IF_ERROR(Relocate("postgres", installed, home));
    if (chown(directory_.path().c_str(), nobody->pw_uid, nobody->pw_gid) != 0) {
      return absl::ErrnoToStatus(errno, "chown");
    }
  }

  const std::string data = directory_.File("data");
  command.arguments = {home / "bin/initdb", "--pgdata=" + data, "--username=postgres",
                       "--auth=trust",      "--no-locale",      "--no-data-checksums"};
  if (const test::Outcome initdb = test::RunCommand(command); initdb.exit_code != 0) {
    return absl::InternalError(absl::StrCat("initdb failed: ", initdb.err));
  }
  command.arguments = {home / "bin/postgres", "-D", data, "-k", socket_directory()};
  command.arguments.append_range(kPostgresSettings);
  ABSL_ASSIGN_OR_RETURN(process_, test::Process::Spawn(command));
  return process_->AwaitOutput(test::Process::kStderr, "ready to accept connections");
}

PostgresServer::~PostgresServer() {
  if (!process_) return;
  process_->Signal(SIGQUIT);  // Ends the backends too, without a last checkpoint.
  process_->Wait();
}

}  // namespace inkwell::bench
