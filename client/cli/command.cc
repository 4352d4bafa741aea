#include "client/cli/command.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "base/file.h"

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

CallOptions Session::UnhurriedCall() {
  if (call.timeout) return call;
  has_met_daemon = has_met_daemon || client.CheckHealth().ok();
  return has_met_daemon ? CallOptions{absl::InfiniteDuration()} : call;
}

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
  command.add_option("--format", format_, "How rows are printed; json is an object on each line")
      ->transform(CLI::IsMember({"table", "line", "csv", "json"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_flag("--verbatim", verbatim_, "CSV is for a program: text stays exactly as it is");
  const auto add_file = [&](const char* option, const char* variable, std::string& path,
                            const char* help) {
    return command.add_option(option, path, help)->type_name("PATH")->envname(variable);
  };
  add_file("--token-from", "INKWELL_TOKEN_FROM", token_path_,
           "A file with a bearer token; else the variable INKWELL_TOKEN");
  command.add_flag("--tls", tls_, "Use TLS; implied by the next three")->envname("INKWELL_TLS");
  add_file("--ca", "INKWELL_CA", tls_paths_.authorities,
           "Trust these authorities, not the system's");
  auto* cert = add_file("--cert", "INKWELL_CERT", tls_paths_.certificate, "A client certificate");
  cert->needs(add_file("--key", "INKWELL_KEY", tls_paths_.key, "Its private key")->needs(cert));
  command.callback([this, action = std::move(action)] { chosen_ = action; });
  return command;
}

CLI::App& Commands::AddOffline(CLI::App& parent, const std::string& name,
                               const std::string& description,
                               std::function<absl::Status()> action) {
  CLI::App& command = *parent.add_subcommand(name, description);
  command.callback(
      [this, action = std::move(action)] { chosen_ = [action](Session&) { return action(); }; });
  return command;
}

absl::StatusOr<ClientOptions> Commands::ConnectionOptions() const {
  ClientOptions options{.address = address_, .wait_for_daemon = wait_};
  // Never an argument, which other users could see.
  std::string token(absl::NullSafeStringView(std::getenv("INKWELL_TOKEN")));
  if (!token_path_.empty()) {
    ABSL_ASSIGN_OR_RETURN(token, ReadWholeFile(token_path_));
  }
  options.token = absl::StripAsciiWhitespace(absl::StripPrefix(token, "\uFEFF"));
  if (tls_) options.tls.emplace();
  for (const auto part : {&TlsOptions::authorities, &TlsOptions::certificate, &TlsOptions::key}) {
    if ((tls_paths_.*part).empty()) continue;
    if (!options.tls) options.tls.emplace();
    ABSL_ASSIGN_OR_RETURN(*options.tls.*part, ReadWholeFile(tls_paths_.*part));
  }
  return options;
}

absl::Status Commands::Run() {
  if (!chosen_) return kBadArgument("a subcommand is required; see inkwell --help");
  if (address_.empty()) return kBadArgument("--address is empty");
  CallOptions call;
  if (timeout_) {
    ABSL_ASSIGN_OR_RETURN(call.timeout, ParseTimeout(*timeout_));
  }
  ABSL_ASSIGN_OR_RETURN(ClientOptions options, ConnectionOptions());
  Session session{Client(std::move(options)), call, Output(FormatsByName().at(format_), verbatim_)};
  return chosen_(session);
}

}  // namespace inkwell::cli
