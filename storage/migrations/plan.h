// The rules for a user's plan, which need no database.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "storage/migrations/history.h"

namespace inkwell::storage {

// Refuses malformed ids, and those of the modules that the daemon applies itself.
absl::Status CheckModuleId(std::string_view module);

// Versions count from 1, and each has statements of a StatementKind, one to a string, with a COMMIT
// for each BEGIN. An undo part may hold anything.
absl::Status CheckMigrations(std::string_view module, const Migrations& plan);

// `plan` as it runs: the first `skipped` migrations have no statements, and those of an undo part
// are empty strings, so that the rest keep their positions. Fails if an undo part is in doubt.
absl::StatusOr<Migrations> StatementsToRun(std::string_view module, const Migrations& plan,
                                           int skipped = 0);

// Finds the syntax errors that SQLite can see without the tables. Running the plan finds the rest.
absl::Status CheckSyntax(std::string_view module, const Migrations& plan);

// How a failure's message begins when one statement caused it. Statements count from 0.
std::string StatementContext(std::string_view module, int version, int statement);

// `status` with that context, and with its three parts as metadata.
absl::Status AtStatement(const absl::Status& status, std::string_view module, int version,
                         int statement);

}  // namespace inkwell::storage
