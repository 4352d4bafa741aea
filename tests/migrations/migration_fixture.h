#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The statements of version 1, then of version 2, and so on.
using Versions = std::vector<std::vector<std::string>>;

template <typename Request = v1::ApplyMigrationsRequest>
Request PlanOf(const Versions& versions, std::string_view module = "app") {
  Request request;
  request.set_module(module);
  for (const auto& statements : versions) {
    v1::Migration& migration = *request.add_migrations();
    migration.set_version(request.migrations_size());
    migration.mutable_statements()->Assign(statements.begin(), statements.end());
  }
  return request;
}

class MigrationTest : public DaemonTest {
 protected:
  absl::StatusOr<v1::ApplyMigrationsResponse> Apply(const Versions& versions) {
    return client().ApplyMigrations(PlanOf(versions));
  }
  absl::StatusOr<v1::ApplyMigrationsResponse> DryRun(const Versions& versions) {
    v1::ApplyMigrationsRequest request = PlanOf(versions);
    request.set_dry_run(true);
    return client().ApplyMigrations(request);
  }
  int RecordedVersions() { return client().ListMigrations("app").value().migrations_size(); }
  Lines Tables() { return Rows("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1"); }
  Lines Outside(const std::string& sql) { return Outsider(daemon.database()).Rows(sql); }
};

class MigrateCommandTest : public MigrationTest {
 protected:
  using Files = std::map<std::string, std::string>;

  // Runs the subcommand on a directory of just these files, or on the file if it is plan.json.
  Outcome Migrate(const std::string& verb, const Files& files, const Lines& options = {}) {
    const TempDirectory directory;
    for (const auto& [name, text] : files) {
      const std::filesystem::path file = directory.File(name);
      std::filesystem::create_directories(file.parent_path());
      WriteFile(file, text);
    }
    Lines arguments = {"migrate", verb, "--module", "app",
                       directory.File(files.contains("plan.json") ? "plan.json" : "")};
    arguments.append_range(options);
    return Inkwell(arguments);
  }
  void ExpectRefusal(const std::string& verb, const Files& files, const std::string& cause) {
    const Outcome outcome = Migrate(verb, files);
    EXPECT_EQ(outcome.exit_code, 1) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
};

}  // namespace inkwell::test
