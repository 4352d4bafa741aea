// inkwell migrate: applies, reviews and records a module's migrations.

#include <absl/strings/str_replace.h>

#include <iostream>
#include <map>
#include <memory>

#include "client/cli/command.h"
#include "client/cli/migration_files.h"
#include "storage/migrations/plan.h"
#include "storage/migrations/undo_part.h"

namespace inkwell::cli {
namespace {

struct MigrateArguments {
  std::string module;
  std::string path;
  bool dry_run = false;
};

std::string FileOfVersion(const PlanFiles& plan, int version) {
  if (version < 1 || version > plan.migrations.size()) return "";
  return Excerpt(plan.origins[version - 1].name.string(), storage::kKiB);
}

// Printable, but with its line ends and tabs.
std::string PrintableSql(std::string_view sql) {
  std::string out;
  for (size_t end = 0; (end = sql.find_first_of("\n\t")) != sql.npos; sql.remove_prefix(end + 1)) {
    absl::StrAppend(&out, Printable(sql.substr(0, end)), sql.substr(end, 1));
  }
  return out + Printable(sql);
}

template <typename Request>
Request RequestFor(const PlanFiles& plan, bool dry_run) {
  Request request;
  request.set_module(plan.module);
  *request.mutable_migrations() = plan.migrations;
  request.set_dry_run(dry_run);
  return request;
}

absl::Status PrintNewVersions(const PlanFiles& plan,
                              const google::protobuf::RepeatedPtrField<v1::AppliedMigration>& rows,
                              std::string_view state, Output& output) {
  if (rows.empty() && output.is_for_people()) {
    return WriteStdout(absl::StrCat(Printable(plan.module), " is up to date at version ",
                                    plan.migrations.size(), "\n"));
  }
  v1::StatementResult report = NewReport({"version", "state", "file"});
  for (const v1::AppliedMigration& row : rows) {
    *report.add_rows() = BatchRow(row.version(), state, FileOfVersion(plan, row.version()));
  }
  return output.Print(report);
}

absl::Status MigrateApply(const PlanFiles& plan, bool dry_run, Session& session) {
  ABSL_ASSIGN_OR_RETURN(const v1::ApplyMigrationsResponse response,
                        session.client.ApplyMigrations(
                            RequestFor<v1::ApplyMigrationsRequest>(plan, dry_run), session.call));
  for (const v1::BrokenTemplate& broken : response.broken_templates()) {
    std::cerr << "inkwell: warning: the template " << Printable(broken.name())
              << " does not compile with the new schema: " << Printable(broken.message()) << '\n';
  }
  return PrintNewVersions(plan, response.applied(), dry_run ? "would apply" : "applied",
                          session.output);
}

absl::Status PrintDifferences(const v1::BaselineMigrationsResponse& response, Output& output) {
  v1::StatementResult report = NewReport({"object", "planned", "live"});
  std::string text;
  const auto show = [](std::string_view sql) { return sql.empty() ? "(none)" : PrintableSql(sql); };
  for (const v1::SchemaDifference& difference : response.differences()) {
    *report.add_rows() = BatchRow(difference.object(), difference.planned(), difference.live());
    absl::StrAppend(&text, Printable(difference.object()),
                    "\n  planned: ", show(difference.planned()),
                    "\n  live:    ", show(difference.live()), "\n");
  }
  return !output.is_for_people() ? output.Print(report) : WriteStdout(text);
}

absl::Status MigrateBaseline(const PlanFiles& plan, bool dry_run, Session& session) {
  ABSL_ASSIGN_OR_RETURN(
      const v1::BaselineMigrationsResponse response,
      session.client.BaselineMigrations(RequestFor<v1::BaselineMigrationsRequest>(plan, dry_run),
                                        session.call));
  if (response.differences().empty()) {
    return PrintNewVersions(plan, response.recorded(), dry_run ? "would record" : "recorded",
                            session.output);
  }
  ABSL_RETURN_IF_ERROR(PrintDifferences(response, session.output));
  return storage::kSchemaDiffers("the database is not as the plan would leave it, so nothing was ",
                                 "recorded");
}

absl::Status MigrateStatus(const PlanFiles& plan, bool /*dry_run*/, Session& session) {
  ABSL_ASSIGN_OR_RETURN(const v1::ListMigrationsResponse listed,
                        session.client.ListMigrations(plan.module, session.call));
  const std::vector history(listed.migrations().begin(), listed.migrations().end());
  std::map<int, std::string_view> states;
  for (const v1::Migration& migration : plan.migrations) states[migration.version()] = "pending";
  for (const v1::AppliedMigration& row : history) {
    std::string_view state = "not in plan";
    if (states.contains(row.version())) {
      const bool same =
          row.fingerprint() == storage::Fingerprint(plan.migrations[row.version() - 1]);
      state = same ? "applied" : "changed";
    }
    states[row.version()] = state;
  }
  v1::StatementResult report = NewReport({"version", "state", "file"});
  for (const auto& [version, state] : states) {
    *report.add_rows() = BatchRow(version, state, FileOfVersion(plan, version));
  }
  ABSL_RETURN_IF_ERROR(session.output.Print(report));
  return storage::CountApplied(history, plan.migrations).status();
}

absl::Status MigratePlan(const PlanFiles& plan, bool /*dry_run*/, Session& session) {
  ABSL_RETURN_IF_ERROR(storage::CheckSyntax(plan.module, plan.migrations));
  v1::StatementResult report = NewReport({"version", "fingerprint", "sql", "runs"});
  const bool json = !session.output.is_for_people();
  std::string text;
  for (const v1::Migration& migration : plan.migrations) {
    const int version = migration.version();
    const std::string fingerprint = storage::Fingerprint(migration);
    absl::StrAppend(&text, version == 1 ? "" : "\n", "-- version ", version, ", ",
                    Printable(FileOfVersion(plan, version)), "\n-- fingerprint ", fingerprint,
                    "\n");
    const storage::UndoPart undo = storage::UndoPart::Of(migration);
    for (int i = 0; i < migration.statements_size(); ++i) {
      const std::string& sql = migration.statements(i);
      if (json) {
        *report.add_rows() = BatchRow(version, fingerprint, sql, !undo.holds[i]);
      } else if (undo.holds[i]) {
        constexpr std::string_view kPrefix = "-- never runs: ";
        absl::StrAppend(
            &text, kPrefix,
            absl::StrReplaceAll(PrintableSql(sql), {{"\n", absl::StrCat("\n", kPrefix)}}), "\n");
      } else {
        absl::StrAppend(&text, PrintableSql(sql), "\n");
      }
    }
  }
  return json ? session.output.Print(report) : WriteStdout(text);
}

}  // namespace

void AddMigrateCommand(Commands& commands, CLI::App& app) {
  CLI::App& migrate = *app.add_subcommand("migrate", "Apply and review a module's migrations");
  const auto arguments = std::make_shared<MigrateArguments>();
  const auto add = [&](const std::string& name, const std::string& description,
                       absl::Status (*run)(const PlanFiles&, bool, Session&)) -> CLI::App& {
    CLI::App& command =
        commands.Add(migrate, name, description, [=](Session& session) -> absl::Status {
          ABSL_ASSIGN_OR_RETURN(const PlanFiles plan,
                                PlanFiles::Read(arguments->module, arguments->path));
          return plan.Locate(run(plan, arguments->dry_run, session));
        });
    command.add_option("--module", arguments->module, "Whose history this is")
        ->type_name("ID")
        ->required();
    command.add_option("plan", arguments->path, "A directory of files like 0001_name.sql, or JSON")
        ->type_name("PATH")
        ->required();
    return command;
  };
  add("apply", "Run the pending migrations, all or none; no timeout by default", MigrateApply)
      .add_flag("--dry-run", arguments->dry_run, "Run them, then undo them");
  add("status", "Show applied and pending versions", MigrateStatus);
  add("plan", "Print statements and fingerprints, without a daemon", MigratePlan);
  add("baseline", "Record versions without running them, if the schema matches", MigrateBaseline)
      .add_flag("--dry-run", arguments->dry_run, "Only compare");
}

}  // namespace inkwell::cli
