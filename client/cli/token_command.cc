#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/tokens.h"
#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

struct TokenArguments {
  std::string file;
  std::string name;
  std::string role;
};

absl::Status CreateToken(const TokenArguments& arguments) {
  const std::string& path = arguments.file;
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open " + path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  flock(descriptor, LOCK_EX);
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  const absl::StatusOr<TokenFile> file = TokenFile::Parse(text);
  if (!file.ok()) return WithContext(file.status(), path);
  const std::string token = NewToken();
  ABSL_ASSIGN_OR_RETURN(std::string line,
                        file->LineFor(arguments.name, *ParseRole(arguments.role), token));
  if (!text.empty() && !text.ends_with('\n')) line.insert(0, "\n");
  if (write(descriptor, line.data(), line.size()) != std::ssize(line) || fsync(descriptor) != 0) {
    return absl::ErrnoToStatus(errno != 0 ? errno : ENOSPC, "cannot write " + path);
  }
  return WriteStdout(token + "\n");
}

}  // namespace

void AddTokenCommand(Commands& commands, CLI::App& app) {
  CLI::App& group = *app.add_subcommand("token", "Bearer tokens; needs no daemon");
  group.require_subcommand(1);
  const auto arguments = std::make_shared<TokenArguments>();
  CLI::App& create =
      commands.AddOffline(group, "create", "Print a new token, and add its hash to a token file",
                          [arguments] { return CreateToken(*arguments); });
  create.add_option("NAME", arguments->name, "Whose token it is")->required();
  create.add_option("--role", arguments->role, "What it may do")
      ->transform(CLI::IsMember(RoleNames(), CLI::ignore_case))
      ->required();
  create
      .add_option("--token-file", arguments->file, "The daemon's --token-file; created if absent")
      ->type_name("PATH")
      ->envname("INKWELL_TOKEN_FILE")
      ->required();
}

}  // namespace inkwell::cli
