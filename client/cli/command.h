// What the subcommands share. Each lives in one file and has one line in main.cc.
#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <string>

#include "client/cli/printing/output.h"
#include "client/client.h"

namespace inkwell::cli {

inline constexpr ErrorKind kBadArgument{absl::StatusCode::kInvalidArgument, "BAD_ARGUMENT"};

// What a subcommand works with, made from the options that all of them take.
struct Session {
  // It may pause, for a person or a pipe. The daemon grants that only while no writer waits.
  SqlSession OpenPatientSession() { return client.OpenSession({.idle_timeout = absl::Minutes(5)}); }
  // For a statement that takes as long as it takes. --wait for an absent daemon keeps its limit.
  CallOptions UnhurriedCall();

  Client client;
  CallOptions call;
  Output output;
  bool has_met_daemon = false;
};

class Commands {
 public:
  using Action = std::function<absl::Status(Session&)>;

  // Gives `parent` a subcommand with the shared options, and returns it for options of its own.
  CLI::App& Add(CLI::App& parent, const std::string& name, const std::string& description,
                Action action);

  // The same for one that needs no daemon, and takes none of those options.
  CLI::App& AddOffline(CLI::App& parent, const std::string& name, const std::string& description,
                       std::function<absl::Status()> action);

  // Runs the subcommand that was parsed.
  absl::Status Run();

 private:
  absl::StatusOr<ClientOptions> ConnectionOptions() const;

  std::string address_ = "unix:inkwell.sock";
  std::optional<std::string> timeout_;
  std::string format_ = "table";
  bool verbatim_ = false;
  bool wait_ = false;
  std::string token_path_;
  bool tls_ = false;
  TlsOptions tls_paths_;
  Action chosen_;
};

void AddActivityCommands(Commands& commands, CLI::App& app);
void AddBackupCommands(Commands& commands, CLI::App& app);
void AddDumpCommands(Commands& commands, CLI::App& app);
void AddEntityCommand(Commands& commands, CLI::App& app);
void AddImportCommand(Commands& commands, CLI::App& app);
void AddListingCommands(Commands& commands, CLI::App& app);
void AddMaintenanceCommands(Commands& commands, CLI::App& app);
void AddMigrateCommand(Commands& commands, CLI::App& app);
void AddOutboxCommand(Commands& commands, CLI::App& app);
void AddTokenCommand(Commands& commands, CLI::App& app);
void AddShellCommand(Commands& commands, CLI::App& app);
void AddSqlCommand(Commands& commands, CLI::App& app);
void AddStatusCommand(Commands& commands, CLI::App& app);

}  // namespace inkwell::cli
