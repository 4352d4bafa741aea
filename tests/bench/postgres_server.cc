#include "tests/bench/postgres_server.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "tests/bench/loopback_tls.h"

namespace inkwell::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPostgresSettings[] = {
    "--listen_addresses=",     "--fsync=on",         "--synchronous_commit=on",
    "--shared_buffers=1GB",    "--max_wal_size=8GB", "--min_wal_size=2GB",
    "--checkpoint_timeout=1h", "--jit=off",          "--wal_sync_method=fdatasync",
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

absl::Status PostgresServer::Apply(const Plan& plan, Setting setting, test::Command& command) {
  connection_string_ = absl::StrCat("host='", directory_.path().string(), "' port=5432");
  if (setting == Setting::kSlowSync) {
    const std::string library = directory_.File("sync_delay.so");  // Where its user can read it.
    test::WriteFile(library, test::ReadFile(plan.sync_delay));
    command.environment.push_back("LD_PRELOAD=" + library);
  } else if (setting == Setting::kTls) {
    ABSL_ASSIGN_OR_RETURN(const LoopbackTls tls, PrepareLoopbackTls(plan, directory_));
    if (const auto& owner = command.account;
        owner && chown(tls.key.c_str(), owner->user, owner->group) != 0) {
      return absl::ErrnoToStatus(errno, tls.key);
    }
    command.arguments.insert(
        command.arguments.end(),
        {"--listen_addresses=127.0.0.1", absl::StrCat("--port=", tls.port), "--ssl=on",
         "--ssl_cert_file=" + tls.certificate, "--ssl_key_file=" + tls.key});
    connection_string_ = absl::StrCat("host=127.0.0.1 sslmode=require port=", tls.port);
  }
  connection_string_ += " user=postgres dbname=postgres options='-c client_min_messages=warning'";
  return absl::OkStatus();
}

absl::Status PostgresServer::Start(const Plan& plan, Setting setting) {
  fs::path home = (fs::absolute(plan.postgres) / "bin").parent_path();  // No slash at the end.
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
  command.arguments = {home / "bin/postgres", "-D", data, "-k", directory_.path()};
  command.arguments.append_range(kPostgresSettings);
  ABSL_RETURN_IF_ERROR(Apply(plan, setting, command));
  ABSL_ASSIGN_OR_RETURN(process_, test::Process::Spawn(command));
  return process_->AwaitOutput(test::Process::kStderr, "ready to accept connections");
}

PostgresServer::~PostgresServer() {
  if (!process_) return;
  process_->Signal(SIGQUIT);  // Ends the backends too, without a last checkpoint.
  process_->Wait();
}

}  // namespace inkwell::bench
