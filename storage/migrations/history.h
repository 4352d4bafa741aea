// The record of applied migrations, in the table and with the fingerprints of the .NET adapter.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inkwell/v1/schema.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

using Migrations = google::protobuf::RepeatedPtrField<v1::Migration>;

std::string Fingerprint(const v1::Migration& migration);

// The rows of `module`, or of all modules if it is empty, in order. None if there is no table yet.
absl::StatusOr<std::vector<v1::AppliedMigration>> ReadHistory(Connection& connection,
                                                              std::string_view module);

// How many migrations of `plan` have been applied. Fails if the history is not a prefix of it.
absl::StatusOr<int> CountApplied(Connection& connection, std::string_view module,
                                 const Migrations& plan);
absl::StatusOr<int> CountApplied(std::span<const v1::AppliedMigration> history,
                                 const Migrations& plan);

// Calls `run` for each migration of `plan` that is not in the history yet, and records it.
absl::StatusOr<std::vector<v1::AppliedMigration>> ApplyPending(
    Connection& connection, std::string_view module, const Migrations& plan,
    absl::FunctionRef<absl::Status(const v1::Migration&)> run);

}  // namespace inkwell::storage
