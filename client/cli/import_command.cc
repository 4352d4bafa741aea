// inkwell import.
#include "client/cli/import_command.h"

#include <iostream>
#include <memory>

#include "client/cli/importing/import.h"

namespace inkwell::cli {

void AddImportOptions(CLI::App& command, ImportOptions& options) {
  const auto add_choice = [&](const char* name, std::string& value, const char* help,
                              std::vector<std::string> choices) {
    command.add_option(name, value, help)
        ->transform(CLI::IsMember(std::move(choices), CLI::ignore_case));
  };
  const auto add_repeated = [&](const char* name, std::vector<std::string>& values,
                                const char* type, const char* help) {
    command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };
  command.add_flag("--create", options.create, "Make the table, with types that suit every row");
  add_choice("--on-conflict", options.on_conflict,
             "For a row whose key is there already; else fail", {"fail", "skip", "update"});
  command
      .add_option("--commit-every", options.commit_every,
                  "Commit after so many rows, and not only at the end")
      ->type_name("ROWS")
      ->check(CLI::PositiveNumber);
  add_choice("--from", options.from, "The input's format; else by its name or its start",
             {"csv", "tsv", "json"});
  command.add_option("--encoding", options.encoding, "Such as windows-1252 or utf-16; else UTF-8")
      ->type_name("NAME");
  command
      .add_option("--delimiter", options.delimiter,
                  "One character, or tab; else found from the header")
      ->type_name("CHARACTER");
  command.add_option("--skip-lines", options.skip_lines, "Leave out the first lines")
      ->type_name("LINES")
      ->check(CLI::NonNegativeNumber);
  command
      .add_flag("--no-header", options.no_header,
                "The fields are in the order of the table's columns")
      ->excludes("--create");
  add_choice("--totals", options.totals, "For a row that says Total", {"skip", "keep"});
  add_repeated("--ignore", options.ignored, "COLUMN", "Leave out a column of the file");
  add_repeated("--type", options.types, "COLUMN=TYPE",
               "Read a column as text, integer, real, decimal, date, instant or blob");
  add_repeated("--null", options.nulls, "TEXT", "What stands for NULL, besides an empty field");
  add_choice("--decimal-mark", options.decimal_mark, "Settles 1,234 and 1.234", {".", ","});
  add_choice("--date-order", options.date_order, "Settles 01/02/2027", {"dmy", "mdy"});
  command
      .add_option("--time-zone", options.time_zone,
                  "For times without an offset, such as UTC or Europe/Paris")
      ->type_name("ZONE");
}

absl::Status ImportAndReport(Session& session, SqlSession& sql, const ImportOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const ImportReport report, Import(sql, session.UnhurriedCall(), options));
  if (report.title_lines > 0) {
    std::cerr << "inkwell: left out " << Counted(report.title_lines, "line")
              << " above the header\n";
  }
  const uint64_t imported = report.rows - report.skipped;
  if (!session.output.is_for_people()) {
    v1::StatementResult counts = NewReport({"imported", "skipped"});
    *counts.add_rows() = BatchRow(imported, report.skipped);
    return session.output.Print(counts);
  }
  return WriteLines(absl::StrCat(
      report.created, report.created.empty() ? "" : ";\n", Counted(imported, "row"), " imported",
      report.skipped == 0 ? "" : absl::StrCat(", ", report.skipped, " skipped"), "\n"));
}

void AddImportCommand(Commands& commands, CLI::App& app) {
  const auto options = std::make_shared<ImportOptions>();
  CLI::App& command =
      commands.Add(app, "import", "Add the rows of a CSV, TSV or JSON Lines file to a table",
                   [options](Session& session) {
                     options->verbatim = session.output.verbatim();
                     SqlSession sql = session.OpenPatientSession();
                     return ImportAndReport(session, sql, *options);
                   });
  command.add_option("table", options->table, "The table's name")->required();
  command.add_option("file", options->path, "Else standard input")->type_name("PATH");
  AddImportOptions(command, *options);
}

}  // namespace inkwell::cli
