#include "client/cli/command.h"

#include <utility>

namespace inkwell::cli {
namespace {

absl::StatusOr<absl::Duration> ParseTimeout(const std::string& text) {
  absl::Duration timeout;
  if ((absl::ParseDuration(text, &timeout) || absl::ParseDuration(text + "s", &timeout)) &&
      timeout > absl::ZeroDuration()) {
    return timeout;
  }
  return kBadArgument("--timeout takes a positive duration such as 500ms, 30s or 5m, not '", text,
                      "'");
}

}  // namespace

CLI::App& Commands::Add(CLI::App& parent, const std::string& name, const std::string& description,
                        Action action) {
  CLI::App& command = *parent.add_subcommand(name, description);
  command.add_option("--address", address_, "Where the daemon listens")
      ->type_name("ADDRESS")
      ->envname("INKWELL_ADDRESS")
      ->capture_default_str();
  command.add_option("--timeout", timeout_, "Such as 500ms or 5m; else 15s, and none for a stream")
      ->type_name("DURATION");
  command.add_flag("--wait", wait_, "Wait for a daemon that is not up yet");
  command.add_option("--format", format_, "A table, or one JSON object a line")
      ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case))
      ->capture_default_str();
  command.callback([this, action = std::move(action)] { chosen_ = action; });
  return command;
}

absl::Status Commands::Run() {
  if (!chosen_) return kBadArgument("a subcommand is required; see inkwell --help");
  if (address_.empty()) return kBadArgument("--address is empty");
  CallOptions call;
  if (timeout_) {
    ABSL_ASSIGN_OR_RETURN(call.timeout, ParseTimeout(*timeout_));
  }
  Session session{Client({.address = address_, .wait_for_daemon = wait_}), call,
                  Output(format_ == "json" ? Format::kJson : Format::kTable)};
  return chosen_(session);
}

}  // namespace inkwell::cli
