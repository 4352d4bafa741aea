#include "storage/migrations/plan.h"

#include <optional>

#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/migrations/statement_kind.h"
#include "storage/migrations/undo_part.h"
#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxModuleIdLength = 200;

absl::Status ScanStatement(std::string_view sql) {
  if (!IsUtf8(sql) || sql.contains('\0')) return kInvalidPlan("SQL must be UTF-8 without NUL");
  SqlTokens tokens(sql, SqlTokens::Dialect::kAdapter);
  StatementEnd end;
  SqlToken token = tokens.NextCode();
  if (token.kind == SqlToken::kEnd || token.Is(";")) return kInvalidPlan("the statement is empty");
  for (; token.kind != SqlToken::kEnd; token = tokens.NextCode()) {
    if (token.kind == SqlToken::kUnclosed) {
      return kInvalidPlan("this quote or comment is never closed: ", Excerpt(token.text, 40));
    }
    if (!end.IsAt(token)) continue;
    if (const SqlToken extra = tokens.NextCode(); extra.kind != SqlToken::kEnd) {
      return kInvalidPlan("only one statement is allowed, but after its semicolon comes ",
                          Excerpt(extra.text, 40));
    }
  }
  if (end.in_open_trigger()) return kInvalidPlan("the trigger does not close with \"; END\"");
  return absl::OkStatus();
}

// The run's own transaction stands in for a BEGIN and its COMMIT. One without the other is refused,
// since the file may have been cut short.
absl::Status CheckStatements(std::string_view module, const v1::Migration& migration) {
  std::optional<int> open_begin;
  const auto check = [&](int i) -> absl::Status {
    ABSL_RETURN_IF_ERROR(ScanStatement(migration.statements(i)));
    ABSL_ASSIGN_OR_RETURN(const StatementKind kind, KindOfStatement(migration.statements(i)));
    if (kind == StatementKind::kBegin) {
      if (open_begin) return kInvalidPlan("this BEGIN comes before the COMMIT of the last one");
      open_begin = i;
    } else if (kind == StatementKind::kCommit) {
      if (!open_begin) return kInvalidPlan("this COMMIT has no BEGIN in the same migration");
      open_begin.reset();
    }
    return absl::OkStatus();
  };
  const UndoPart undo = UndoPart::Of(migration);
  for (int i = 0; i < migration.statements_size(); ++i) {
    if (undo.holds[i]) continue;
    ABSL_RETURN_IF_ERROR(AtStatement(check(i), module, migration.version(), i));
  }
  if (!open_begin) return absl::OkStatus();
  return AtStatement(kInvalidPlan("this BEGIN has no COMMIT in the same migration"), module,
                     migration.version(), *open_begin);
}

absl::Status FindSyntaxError(Connection& scratch, std::string_view sql) {
  const absl::Status status = scratch.PrepareAfresh(sql, Trust::kUser).status();
  const std::string_view message = status.message();
  const bool malformed = message.contains(": syntax error") ||
                         message.contains("incomplete input") ||
                         message.contains("unrecognized token");
  return malformed ? status : absl::OkStatus();
}

}  // namespace

absl::Status CheckModuleId(std::string_view module) {
  if (!IsUtf8(module) || IsBlank(module) || module.contains('\0') ||
      Utf16Length(module) > kMaxModuleIdLength) {
    return kInvalidPlan("a module id is text of at most ", kMaxModuleIdLength,
                        " UTF-16 code units, not blank and without NUL");
  }
  if (module.starts_with("inkwell.") || module == "cohesive.storage.commits/v1") {
    return kInvalidPlan("the module id ", module,
                        " is reserved: the daemon applies its own modules when it needs them");
  }
  return absl::OkStatus();
}

absl::Status CheckMigrations(std::string_view module, const Migrations& plan) {
  for (int version = 1; const v1::Migration& migration : plan) {
    if (migration.version() != version) {
      return kInvalidPlan("versions must count 1, 2, 3 and so on, but ", migration.version(),
                          " stands where ", version, " belongs");
    }
    if (migration.statements().empty()) {
      return kInvalidPlan("version ", version, " has no statement");
    }
    ABSL_RETURN_IF_ERROR(CheckStatements(module, migration));
    ++version;
  }
  return absl::OkStatus();
}

absl::StatusOr<Migrations> StatementsToRun(std::string_view module, const Migrations& plan,
                                           int skipped) {
  Migrations result;
  for (const v1::Migration& migration : plan) {
    v1::Migration& running = *result.Add();
    running.set_version(migration.version());
    if (result.size() <= skipped) continue;
    const UndoPart undo = UndoPart::Of(migration);
    ABSL_RETURN_IF_ERROR(AtStatement(undo.doubt, module, migration.version(), undo.doubtful));
    for (int i = 0; i < migration.statements_size(); ++i) {
      running.add_statements(undo.holds[i] ? "" : migration.statements(i));
    }
  }
  return result;
}

absl::Status CheckSyntax(std::string_view module, const Migrations& plan) {
  ABSL_ASSIGN_OR_RETURN(const Migrations to_run, StatementsToRun(module, plan));
  const Settings settings;
  ABSL_ASSIGN_OR_RETURN(const auto scratch, Connection::OpenScratch(settings));
  for (const v1::Migration& migration : to_run) {
    for (int i = 0; i < migration.statements_size(); ++i) {
      if (migration.statements(i).empty()) continue;
      ABSL_RETURN_IF_ERROR(AtStatement(FindSyntaxError(*scratch, migration.statements(i)), module,
                                       migration.version(), i));
    }
  }
  return absl::OkStatus();
}

std::string StatementContext(std::string_view module, int version, int statement) {
  return absl::StrCat("module ", Excerpt(module), ", version ", version, ", statement ", statement);
}

absl::Status AtStatement(const absl::Status& status, std::string_view module, int version,
                         int statement) {
  if (status.ok()) return status;
  absl::Status located = WithContext(status, StatementContext(module, version, statement));
  located = WithMetadata(located, "module", module);
  located = WithMetadata(located, "version", version);
  return WithMetadata(located, "statement", statement);
}

}  // namespace inkwell::storage
