#include "storage/definitions/own_module.h"

#include <absl/container/flat_hash_map.h>

namespace inkwell::storage {
namespace {

struct KnownVersion {
  uint64_t generation = 0;
  int version = 0;
};
using KnownVersions = absl::flat_hash_map<const OwnModule*, KnownVersion>;

}  // namespace

OwnModule::OwnModule(std::string_view name, std::initializer_list<Statements> migrations)
    : name_(name) {
  for (const Statements statements : migrations) {
    v1::Migration& migration = *plan_.Add();
    migration.set_version(plan_.size());
    for (const std::string_view statement : statements) migration.add_statements(statement);
  }
}

absl::StatusOr<int> OwnModule::InstalledVersion(Connection& connection) const {
  KnownVersion& known = connection.Local<KnownVersions>()[this];
  if (known.generation == connection.generation()) return known.version;
  // The fingerprints are not compared: the .NET adapter's differ with the line ends of its source.
  ABSL_ASSIGN_OR_RETURN(const auto history, ReadHistory(connection, name_));
  if (std::cmp_greater(history.size(), plan_.size())) {
    ABSL_RETURN_IF_ERROR(CountApplied(connection, name_, plan_).status());
  }
  known = {connection.generation(), static_cast<int>(history.size())};
  return known.version;
}

absl::StatusOr<bool> OwnModule::IsInstalled(Connection& connection) const {
  ABSL_ASSIGN_OR_RETURN(const int version, InstalledVersion(connection));
  return version > 0;
}

absl::Status OwnModule::Install(Connection& connection) const {
  ABSL_ASSIGN_OR_RETURN(const int version, InstalledVersion(connection));
  if (version == plan_.size()) return absl::OkStatus();
  const auto run = [&](const v1::Migration& migration) -> absl::Status {
    for (const std::string& sql : migration.statements()) {
      ABSL_RETURN_IF_ERROR(connection.Run(sql).status());
    }
    return absl::OkStatus();
  };
  return ApplyPending(connection, name_, plan_, run).status();
}

}  // namespace inkwell::storage
