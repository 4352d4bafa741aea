#include "client/cli/migration_files.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "base/file.h"
#include "client/cli/command.h"
#include "client/cli/migration_folder.h"
#include "client/cli/printing/error_metadata.h"
#include "storage/migrations/plan.h"
#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {
namespace {

namespace fs = std::filesystem;
using storage::kInvalidPlan;

std::string FileAndLine(const fs::path& file, std::string_view text_before) {
  return absl::StrCat(file.string(), ":", 1 + std::ranges::count(text_before, '\n'));
}

// The file's text, without a BOM and with CRLF as LF.
absl::StatusOr<std::string> ReadPlanText(const fs::path& file) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  if (error) return kBadArgument("cannot read ", file.string(), ": ", error.message());
  if (const size_t limit = storage::Settings().max_request_size; size > limit) {
    return kRequestTooLarge(file.string(), " has ", size, " bytes and a plan's limit is ", limit);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(file));
  const std::string_view text = absl::StripPrefix(bytes, "\xEF\xBB\xBF");
  for (size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    if (!IsUtf8(line) || line.contains('\0')) {
      return kInvalidPlan(FileAndLine(file, text.substr(0, start)),
                          ": this is not UTF-8 text: "
                          "it has a NUL or a malformed byte. Save UTF-16 or a code page as UTF-8");
    }
    start += line.size() + 1;
  }
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}});
}

// SQLite does not end a comment at a lone CR, so it would take the next statements for comment.
absl::Status RefuseLoneCr(const fs::path& file, std::string_view text) {
  storage::SqlTokens tokens(text);
  while (!tokens.rest().empty()) {
    const storage::SqlToken token = tokens.Next();
    if (token.kind != storage::SqlToken::kString && token.text.contains('\r')) {
      return kInvalidPlan(FileAndLine(file, {text.data(), token.text.data()}),
                          ": a line ends with CR alone; save the file with LF or CRLF");
    }
  }
  return absl::OkStatus();
}

// SQLite reads a no-break space, as pasted from a web page, as a letter of a name.
absl::Status RefuseNoBreakSpace(const fs::path& file, std::string_view text,
                                std::string_view statement) {
  storage::SqlTokens tokens(statement);
  while (!tokens.rest().empty()) {
    const storage::SqlToken token = tokens.Next();
    if (token.kind == storage::SqlToken::kWord && token.text.contains("\u00a0")) {
      return kInvalidPlan(FileAndLine(file, {text.data(), token.text.data()}),
                          ": a no-break space (U+00A0) stands outside quotes; use a plain space");
    }
  }
  return absl::OkStatus();
}

absl::Status ReadSqlPlan(const fs::path& directory, PlanFiles& plan) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<fs::path> files, ListMigrationFiles(directory));
  for (const fs::path& file : files) {
    v1::Migration& migration = *plan.migrations.Add();
    migration.set_version(plan.migrations.size());
    ABSL_ASSIGN_OR_RETURN(const std::string text, ReadPlanText(file));
    ABSL_RETURN_IF_ERROR(RefuseLoneCr(file, text));
    PlanFiles::Origin& origin = plan.origins.emplace_back(file, file.lexically_relative(directory));
    for (const storage::ScriptStatement& statement : storage::SplitScript(text)) {
      ABSL_RETURN_IF_ERROR(RefuseNoBreakSpace(file, text, statement.text));
      migration.add_statements(statement.text);
      origin.lines.push_back(statement.line);
    }
    if (origin.lines.empty()) return kInvalidPlan(file.string(), " has no statement");
  }
  return absl::OkStatus();
}

absl::Status ReadJsonPlan(const fs::path& file, PlanFiles& plan) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadPlanText(file));
  v1::ApplyMigrationsRequest request;
  const absl::Status parsed = google::protobuf::util::JsonStringToMessage(text, &request);
  if (!parsed.ok()) {
    return kInvalidPlan(file.string(), " is neither a directory nor JSON like ",
                        R"({"migrations": [{"version": 1, "statements": ["..."]}]}: )",
                        parsed.message());
  }
  if (request.dry_run()) return kInvalidPlan(file.string(), ": give --dry-run as an option");
  if (!request.module().empty() && request.module() != plan.module) {
    return kInvalidPlan(file.string(), " is for the module ", request.module(), ", not ",
                        plan.module);
  }
  plan.migrations = std::move(*request.mutable_migrations());
  plan.origins.assign(plan.migrations.size(), {.file = file, .name = file.filename()});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PlanFiles> PlanFiles::Read(const std::string& module, const fs::path& path) {
  ABSL_RETURN_IF_ERROR(storage::CheckModuleId(module));
  PlanFiles plan{.module = module};
  std::error_code unreadable;  // Reading it as a file gives the cause.
  ABSL_RETURN_IF_ERROR(fs::is_directory(path, unreadable) ? ReadSqlPlan(path, plan)
                                                          : ReadJsonPlan(path, plan));
  const absl::Status checked = storage::CheckMigrations(module, plan.migrations);
  if (checked.ok()) return plan;
  return ToError(checked).metadata().empty() ? WithContext(checked, path.string())
                                             : plan.Locate(checked);
}

absl::Status PlanFiles::Locate(const absl::Status& status) const {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  const size_t version = NumberInMetadata(error, "version").value_or(0);
  if (version < 1 || version > origins.size()) return status;
  const Origin& origin = origins[version - 1];
  std::string place = origin.file.string();
  if (const auto statement = NumberInMetadata(error, "statement")) {
    const std::string context = storage::StatementContext(module, version, *statement) + ": ";
    error.set_message(std::string(absl::StripPrefix(error.message(), context)));
    place += *statement < origin.lines.size()
                 ? absl::StrCat(":", origin.lines[*statement])
                 : absl::StrCat(": version ", version, ", statement ", *statement + 1);
  }
  return WithContext(ToStatus(error), place);
}

}  // namespace inkwell::cli
