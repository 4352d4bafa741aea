// The part of Shell that runs commands such as .tables.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "client/cli/dumps/dump.h"
#include "client/cli/import_command.h"
#include "client/cli/shell/completion.h"
#include "client/cli/shell/shell.h"

namespace inkwell::cli {
namespace {

// Without a pattern, the objects of SQLite, Inkwell and the .NET adapter are left out.
constexpr char kShownObjects[] = R"( FROM sqlite_schema WHERE CASE ?1
    WHEN '' THEN NOT (tbl_name GLOB 'sqlite_*' OR tbl_name GLOB '__inkwell_*' OR tbl_name GLOB '__cohesive_*')
    ELSE tbl_name LIKE ?1 OR name LIKE ?1 END )";

// What someone who knows psql would type.
absl::Status HintForBackslash(std::string_view command) {
  constexpr std::pair<std::string_view, std::string_view> kSame[] = {
      {"\\q", ".quit"},         {"\\d", ".tables, or .describe TABLE"},
      {"\\dt", ".tables"},      {"\\di", ".indexes"},
      {"\\i", ".read"},         {"\\o", ".output"},
      {"\\x", ".mode line"},    {"\\copy", ".import"},
      {"\\timing", ".timer on"}};
  const auto* same = std::ranges::find(kSame, command, [](const auto& pair) { return pair.first; });
  return kShellMistake("commands start with a dot here; for ", Excerpt(command, 20), " use ",
                       same == std::end(kSame) ? ".help" : same->second);
}

}  // namespace

struct Shell::DotCommand {
  std::string_view name;
  std::string_view usage;
  size_t least_arguments;
  size_t most_arguments;
  absl::Status (Shell::*run)(Arguments);
  std::string_view help;  // Empty for another name of a command.
};

std::span<const Shell::DotCommand> Shell::DotCommands() {
  static constexpr DotCommand kCommands[] = {
      {".describe", "TABLE", 1, 1, &Shell::Describe, "show a table's columns and indexes"},
      {".dump", "", 0, 0, &Shell::DumpAll, "print the database as SQL"},
      {".exit", "", 0, 0, &Shell::Quit, ""},
      {".help", "", 0, 1, &Shell::Help, ""},
      {".import", "FILE TABLE [OPTION...]", 2, SIZE_MAX, &Shell::ImportFile,
       "as inkwell import does"},
      {".indexes", "[PATTERN]", 0, 1, &Shell::ListIndexes, "list indexes"},
      {".mode", "table|line|csv|json", 1, 1, &Shell::SetMode, "choose how rows are printed"},
      {".output", "[FILE]", 0, 1, &Shell::SetOutput, "print to a file, or to the screen again"},
      {".quit", "", 0, 0, &Shell::Quit, "leave, as Ctrl-D does"},
      {".read", "FILE", 1, 1, &Shell::ReadFile, "run a script"},
      {".schema", "[PATTERN]", 0, 1, &Shell::PrintSchema,
       "print definitions, with indexes and triggers"},
      {".tables", "[PATTERN]", 0, 1, &Shell::ListTables,
       "list tables and views; PATTERN is as for LIKE"},
      {".timer", "on|off", 1, 1, &Shell::SetTimer, "print how long each statement takes"},
  };
  return kCommands;
}

absl::Status Shell::RunDotCommand(std::string_view text) {
  std::vector<std::string> words = CLI::detail::split_up(std::string(absl::StripSuffix(text, ";")));
  for (std::string& word : words) CLI::detail::remove_quotes(word);
  if (text.starts_with('\\')) return HintForBackslash(words[0]);
  const auto command =
      std::ranges::find(DotCommands(), absl::AsciiStrToLower(words[0]), &DotCommand::name);
  if (command == DotCommands().end())
    return kShellMistake("there is no command ", Excerpt(words[0]), "; see .help");
  const Arguments arguments = std::span(words).subspan(1);
  if (arguments.size() < command->least_arguments || arguments.size() > command->most_arguments) {
    return kShellMistake(command->name, " takes ",
                         command->usage.empty() ? "no argument" : command->usage);
  }
  return (this->*command->run)(arguments);
}

std::vector<std::string> Shell::Complete(std::string_view line, std::string_view word) {
  std::vector<std::string> names;
  if (line == absl::StrCat(".", word)) {
    for (const DotCommand& command : DotCommands()) {
      if (absl::StartsWithIgnoreCase(command.name, line))
        names.emplace_back(command.name.substr(1));
    }
    return names;
  }
  // A table's columns are offered once the line names it, or when it names none.
  const std::string query = absl::StrCat(R"(
      WITH shown AS (SELECT name, instr(lower(?2), lower(name)) AS named)",
                                         kShownObjects, R"( AND type = 'table')
      SELECT name)",
                                         kShownObjects, R"( AND type IN ('table', 'view')
      UNION SELECT field.name FROM shown, pragma_table_info(shown.name) AS field
      WHERE named OR NOT EXISTS (SELECT 1 FROM shown WHERE named))");
  const auto results = sql_.Execute(Sql(query, "", line), {absl::Seconds(2)});
  for (const v1::Row& row :
       results.ok() ? results->at(0).rows() : v1::StatementResult::default_instance().rows()) {
    names.push_back(row.values(0).text());
  }
  return Completions(word, names);
}

absl::Status Shell::Describe(Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(v1::StatementResult columns, Ask(R"(
      SELECT name AS "column", type, iif("notnull", 'no', 'yes') AS nullable,
             iif(hidden, 'generated', coalesce(dflt_value, '')) AS "default", iif(pk, 'primary', '') AS key,
             coalesce((SELECT group_concat("table" || coalesce('(' || "to" || ')', ''), ', ')
                       FROM pragma_foreign_key_list(?1) WHERE "from" = name), '') AS "references"
      FROM pragma_table_xinfo(?1) WHERE hidden != 1)",
                                                         arguments));
  if (columns.rows().empty())
    return kShellMistake("there is no table ", Excerpt(arguments[0]), "; see .tables");
  ABSL_ASSIGN_OR_RETURN(
      const auto kinds,
      sql_.Execute(Sql(absl::StrCat("SELECT * FROM ", QuoteIdentifier(arguments[0]), " LIMIT 0")),
                   session_.call));
  for (int i = 0; i < std::min(columns.rows_size(), kinds.at(0).columns_size()); ++i) {
    const v1::ScalarKind kind = kinds[0].columns(i).kind();
    columns.mutable_rows(i)->mutable_values(1)->mutable_text()->append(
        kind == v1::SCALAR_KIND_DECIMAL   ? " COLLATE exact_decimal"
        : kind == v1::SCALAR_KIND_INSTANT ? " COLLATE exact_instant"
                                          : "");
  }
  ABSL_RETURN_IF_ERROR(session_.output.Print(columns));
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult indexes, Ask(R"(
      SELECT list.name AS "index", iif("unique", 'yes', 'no') AS "unique",
             (SELECT group_concat(coalesce(name, 'an expression'), ', ') FROM pragma_index_info(list.name)) AS columns
      FROM pragma_index_list(?1) AS list ORDER BY 1)",
                                                               arguments));
  return indexes.rows().empty() ? absl::OkStatus() : session_.output.Print(indexes);
}

absl::Status Shell::DumpAll(Arguments) { return Dump(sql_, session_.UnhurriedCall()); }

absl::Status Shell::Help(Arguments) {
  std::string text;
  for (const DotCommand& command : DotCommands()) {
    if (command.help.empty()) continue;
    absl::StrAppendFormat(&text, "%-32s%s\n", absl::StrCat(command.name, " ", command.usage),
                          command.help);
  }
  return WriteStdout(
      text +
      "End a statement with \";\". BEGIN [READ], COMMIT, ROLLBACK and savepoints work.\n"
      "Tab completes a word, and Ctrl-C cancels.\n");
}

// The file comes first, as in the sqlite3 shell.
absl::Status Shell::ImportFile(Arguments arguments) {
  ImportOptions options;
  CLI::App parser;
  parser.add_option("file", options.path)->required();
  parser.add_option("table", options.table)->required();
  AddImportOptions(parser, options);
  parser.add_flag("--verbatim", options.verbatim);
  try {
    parser.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return kShellMistake(error.what(), "; see inkwell import --help");
  }
  if (options.path == "-")
    return kShellMistake(".import needs a file, since the shell reads standard input");
  return ImportAndReport(session_, sql_, options);
}

absl::Status Shell::ListIndexes(Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult indexes,
                        Ask(absl::StrCat("SELECT name, tbl_name AS \"table\"", kShownObjects,
                                         "AND type = 'index' ORDER BY 2, 1"),
                            arguments));
  return session_.output.Print(indexes);
}

absl::Status Shell::ListTables(Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult tables,
                        Ask(absl::StrCat("SELECT name, type", kShownObjects,
                                         "AND type IN ('table', 'view') ORDER BY name"),
                            arguments));
  return session_.output.Print(tables);
}

absl::Status Shell::PrintSchema(Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult objects,
                        Ask(absl::StrCat("SELECT sql || ';' AS sql", kShownObjects,
                                         "AND sql NOT NULL ORDER BY rowid"),
                            arguments));
  if (!session_.output.is_for_people()) return session_.output.Print(objects);
  for (const v1::Row& row : objects.rows()) {
    const v1::Value& sql = row.values(0);
    for (const std::string_view line :
         absl::StrSplit(sql.has_text() ? sql.text() : sql.malformed_text(), '\n')) {
      ABSL_RETURN_IF_ERROR(WriteStdout(Printable(line) + "\n"));
    }
  }
  return absl::OkStatus();
}

absl::Status Shell::Quit(Arguments) {
  has_quit_ = true;
  return absl::OkStatus();
}

absl::Status Shell::ReadFile(Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(TextInput input, TextInput::Open(arguments[0], ""));
  return WithContext(RunScript(input), arguments[0]);
}

absl::Status Shell::SetMode(Arguments arguments) {
  const auto format = FormatsByName().find(absl::AsciiStrToLower(arguments[0]));
  if (format == FormatsByName().end()) return kShellMistake(".mode takes table, line, csv or json");
  session_.output = Output(format->second, session_.output.verbatim());
  return absl::OkStatus();
}

absl::Status Shell::SetOutput(Arguments arguments) {
  session_.output = Output(session_.output.format(), session_.output.verbatim());
  return RedirectStdout(arguments.empty() || arguments[0] == "stdout" ? "" : arguments[0]);
}

absl::Status Shell::SetTimer(Arguments arguments) {
  timing_ = absl::EqualsIgnoreCase(arguments[0], "on");
  return timing_ || absl::EqualsIgnoreCase(arguments[0], "off")
             ? absl::OkStatus()
             : kShellMistake(".timer takes on or off");
}

}  // namespace inkwell::cli
