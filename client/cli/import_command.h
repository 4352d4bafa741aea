// What `inkwell import` shares with the shell's .import.
#pragma once

#include "client/cli/command.h"
#include "client/cli/importing/options.h"

namespace inkwell::cli {

// All but the table, the file and --verbatim.
void AddImportOptions(CLI::App& command, ImportOptions& options);

absl::Status ImportAndReport(Session& session, SqlSession& sql, const ImportOptions& options);

}  // namespace inkwell::cli
