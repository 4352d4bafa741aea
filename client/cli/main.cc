#include <absl/log/globals.h>

#include <CLI/CLI.hpp>
#include <clocale>
#include <iostream>
#include <sstream>

#include "base/version.h"
#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

constexpr int kFailureExit = 1;
constexpr int kUsageExit = 2;

// The exit code, once standard output is known to have taken everything.
int Conclude(absl::Status status) {
  status.Update(FlushStdout());
  if (status.ok()) return 0;
  std::cerr << "inkwell: " << Printable(status.message()) << '\n';
  return kBadArgument.Is(status) ? kUsageExit : kFailureExit;
}

int Main(int argc, char** argv) {
  CLI::App app("Works with an Inkwell daemon.", "inkwell");
  app.set_version_flag("--version", absl::StrCat("inkwell ", kVersion));
  app.require_subcommand(0, 1);  // With at least one, the error would not name a misspelt one.

  Commands commands;
  AddSqlCommand(commands, app);
  AddShellCommand(commands, app);
  AddImportCommand(commands, app);
  AddDumpCommands(commands, app);
  AddStatusCommand(commands, app);
  AddActivityCommands(commands, app);
  AddListingCommands(commands, app);
  AddMigrateCommand(commands, app);
  AddEntityCommand(commands, app);
  AddOutboxCommand(commands, app);
  AddMaintenanceCommands(commands, app);
  AddBackupCommands(commands, app);
  AddTokenCommand(commands, app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version.
    std::ostringstream text;
    app.exit(request, text);
    return Conclude(WriteStdout(text.view()));
  } catch (const CLI::ParseError& error) {
    return Conclude(kBadArgument(error.what(), "; see inkwell --help"));
  }
  return Conclude(commands.Run());
}

}  // namespace
}  // namespace inkwell::cli

int main(int argc, char** argv) {
  inkwell::PreferDirectIo();
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);  // gRPC's errors reach us as statuses.
  (void)std::setlocale(LC_CTYPE, "C.UTF-8");               // For the widths of characters.
  return inkwell::cli::Main(argc, argv);
}
