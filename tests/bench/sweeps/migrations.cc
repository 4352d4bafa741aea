// A plan in which each migration makes a table and an index: applied, and then only checked.
#include <absl/strings/substitute.h>

#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {

absl::Status SweepMigrations(Sweep& sweep) {
  for (const int count : {50, 500}) {
    v1::ApplyMigrationsRequest plan;
    plan.set_module(absl::StrCat("plan", count));
    for (int version = 1; version <= count; ++version) {
      v1::Migration& migration = *plan.add_migrations();
      migration.set_version(version);
      const std::string table = absl::StrCat(plan.module(), "_", version);
      migration.add_statements(
          absl::Substitute("CREATE TABLE $0(id INTEGER PRIMARY KEY, name TEXT NOT NULL)", table));
      migration.add_statements(absl::Substitute("CREATE INDEX $0_by_name ON $0(name)", table));
    }
    const auto apply = [&](int expected) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const auto response, sweep.client().ApplyMigrations(plan));
      return ExpectEqual("the number of applied migrations", response.applied_size(), expected);
    };
    ABSL_RETURN_IF_ERROR(
        sweep.Once({"apply", count, "migration", count}, [&] { return apply(count); }));
    ABSL_RETURN_IF_ERROR(sweep.Repeat({"check again", count, "migration", count},
                                      [&](int64_t) { return apply(0); }));
  }
  return absl::OkStatus();
}

}  // namespace inkwell::bench
