#include "storage/migrations/plan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/migrations/undo_part.h"
#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxModuleIdLength = 200;
constexpr std::string_view kMigrationVerbs[] = {"CREATE", "ALTER",  "DROP",
                                                "INSERT", "UPDATE", "DELETE"};

bool StartsWithVerb(std::string_view word) {
  const std::string_view letters(word.begin(), std::ranges::find_if_not(word, absl::ascii_isalpha));
  return std::ranges::any_of(kMigrationVerbs,
                             [&](auto verb) { return absl::EqualsIgnoreCase(letters, verb); });
}

absl::Status ScanStatement(std::string_view sql) {
  if (!IsUtf8(sql) || sql.contains('\0')) return kInvalidPlan("SQL must be UTF-8 without NUL");
  SqlTokens tokens(sql, SqlTokens::Dialect::kAdapter);
  StatementEnd end;
  SqlToken token = tokens.NextCode();
  if (token.kind == SqlToken::kEnd || token.Is(";")) return kInvalidPlan("the statement is empty");
  if (token.kind != SqlToken::kUnclosed && !StartsWithVerb(token.text)) {
    return kInvalidPlan("a statement must start with CREATE, ALTER, DROP, INSERT, UPDATE or ",
                        "DELETE, not ", Excerpt(token.text, 40));
  }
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

absl::Status CheckEachStatement(std::string_view module, const Migrations& plan,
                                absl::FunctionRef<absl::Status(std::string_view)> check) {
  for (const v1::Migration& migration : plan) {
    const UndoPart undo = UndoPart::Of(migration);
    for (int i = 0; i < migration.statements_size(); ++i) {
      if (undo.holds[i]) continue;
      ABSL_RETURN_IF_ERROR(
          AtStatement(check(migration.statements(i)), module, migration.version(), i));
    }
  }
  return absl::OkStatus();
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
    ++version;
  }
  return CheckEachStatement(module, plan, ScanStatement);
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
  ABSL_RETURN_IF_ERROR(StatementsToRun(module, plan).status());
  const Settings settings;
  ABSL_ASSIGN_OR_RETURN(const auto scratch, Connection::OpenScratch(settings));
  return CheckEachStatement(module, plan, [&](std::string_view sql) {
    const absl::Status status = scratch->PrepareAfresh(sql, Trust::kUser).status();
    const std::string_view message = status.message();
    const bool malformed = message.contains(": syntax error") ||
                           message.contains("incomplete input") ||
                           message.contains("unrecognized token");
    return malformed ? status : absl::OkStatus();
  });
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
