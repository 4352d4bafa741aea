#include "client/cli/shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <iostream>

namespace inkwell::cli {
namespace {

constexpr ErrorKind kShellMistake{absl::StatusCode::kInvalidArgument, "INVALID_COMMAND"};

// A person thinks between statements. The daemon grants this only while no writer waits.
constexpr absl::Duration kThinkingTime = absl::Minutes(5);

constexpr char kShellHelp[] = R"(.tables [PATTERN]   list tables and views; PATTERN is as for LIKE
.schema [PATTERN]   print their definitions, with indexes and triggers
.timer on|off       print how long each statement takes
.quit               leave, as Ctrl-D does
End a statement with ";". BEGIN [READ], COMMIT, ROLLBACK and savepoints work. Ctrl-C cancels.
)";

// Without a pattern, the objects of SQLite, Inkwell and the .NET adapter are left out.
constexpr char kShownObjects[] = R"( FROM sqlite_schema WHERE sql NOT NULL AND CASE ?1
    WHEN '' THEN NOT (tbl_name GLOB 'sqlite_*' OR tbl_name GLOB '__inkwell_*' OR tbl_name GLOB '__cohesive_*')
    ELSE tbl_name LIKE ?1 OR name LIKE ?1 END )";

}  // namespace

Shell::Shell(Session& session, Interrupts* interrupts)
    : session_(session),
      interrupts_(interrupts),
      sql_(session.client.OpenSession({.idle_timeout = kThinkingTime})) {}

absl::Status Shell::Run(std::string_view text) {
  if (!IsUtf8(text) || text.contains('\0')) return kShellMistake("this is not UTF-8 text");
  const absl::Time start = absl::Now();
  const bool is_dot_command = text.starts_with('.');
  absl::Status status = is_dot_command ? RunDotCommand(text) : RunSql(text);
  status.Update(FlushStdout());
  if (timing_ && !is_dot_command) {
    std::cerr << absl::StrFormat("Time: %.3f ms\n",
                                 absl::ToDoubleMilliseconds(absl::Now() - start));
  }
  const bool lost = sql_.state().transaction() == v1::SqlState::TRANSACTION_FAILED;
  return lost && interrupts_ != nullptr ? WithContext(status, "enter ROLLBACK to go on") : status;
}

absl::Status Shell::RunDotCommand(std::string_view text) {
  const std::vector<std::string_view> words =
      absl::StrSplit(absl::StripSuffix(text, ";"), absl::ByAsciiWhitespace(), absl::SkipEmpty());
  if (words.size() > 2) return kShellMistake(words[0], " takes at most one argument");
  const std::string command = absl::AsciiStrToLower(words[0]);
  const std::string argument = words.size() > 1 ? absl::AsciiStrToLower(words[1]) : "";
  if (command == ".help") return WriteStdout(kShellHelp);
  if (command == ".schema") return PrintSchema(argument);
  if (command == ".tables") {
    ABSL_ASSIGN_OR_RETURN(
        const v1::StatementResult tables,
        ReadSchema("name, type", "AND type IN ('table', 'view') ORDER BY name", argument));
    return session_.output.Print(tables);
  }
  if (command == ".timer" && (argument == "on" || argument == "off")) {
    timing_ = argument == "on";
  } else if (command == ".quit" || command == ".exit") {
    has_quit_ = true;
  } else {
    return kShellMistake("there is no command ", Excerpt(text), "; see .help");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::StatementResult> Shell::ReadSchema(std::string_view columns,
                                                      std::string_view tail,
                                                      std::string_view pattern) {
  ABSL_ASSIGN_OR_RETURN(
      auto results,
      sql_.Execute(Sql(absl::StrCat("SELECT ", columns, kShownObjects, tail), pattern),
                   session_.call));
  return std::move(results.at(0));
}

absl::Status Shell::PrintSchema(std::string_view pattern) {
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult objects,
                        ReadSchema("sql || ';' AS sql", "ORDER BY rowid", pattern));
  if (session_.output.format() == Format::kJson) return session_.output.Print(objects);
  for (const v1::Row& row : objects.rows()) {
    const v1::Value& sql = row.values(0);
    for (const std::string_view line :
         absl::StrSplit(sql.has_text() ? sql.text() : sql.malformed_text(), '\n')) {
      ABSL_RETURN_IF_ERROR(WriteStdout(Printable(line) + "\n"));
    }
  }
  return absl::OkStatus();
}

absl::Status Shell::RunSql(std::string_view sql) {
  // A statement takes as long as it takes, but --wait for an absent daemon keeps a limit.
  CallOptions options = session_.call;
  if (!options.timeout && (has_met_daemon_ || session_.client.CheckHealth().ok())) {
    has_met_daemon_ = true;
    options.timeout = absl::InfiniteDuration();
  }
  const auto run = [&] {
    SqlResults results = sql_.Query(Sql(sql), options);
    return session_.output.Print(results);
  };
  if (interrupts_ == nullptr) return run();
  const auto cancelling = interrupts_->Cancelling([this] { sql_.Cancel(); });
  return run();
}

}  // namespace inkwell::cli
