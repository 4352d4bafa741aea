// inkwell dump and inkwell load.
#include <memory>

#include "client/cli/command.h"
#include "client/cli/dumps/dump.h"
#include "client/cli/dumps/load.h"
#include "client/cli/dumps/local_database.h"

namespace inkwell::cli {
namespace {

struct LoadArguments {
  std::string path = "-";
  std::string encoding;
};

absl::Status RunLoad(const LoadArguments& arguments, Session& session) {
  ABSL_ASSIGN_OR_RETURN(LocalDatabase source,
                        LocalDatabase::From(arguments.path, arguments.encoding));
  ABSL_ASSIGN_OR_RETURN(const LoadReport report,
                        Load(source, session.OpenPatientSession(), session.UnhurriedCall()));
  if (session.output.is_for_people()) {
    return WriteStdout(absl::StrCat(Counted(report.tables, "table"), " and ",
                                    Counted(report.rows, "row"), " loaded\n"));
  }
  v1::StatementResult counts = NewReport({"tables", "rows"});
  *counts.add_rows() = BatchRow(report.tables, report.rows);
  return session.output.Print(counts);
}

}  // namespace

void AddDumpCommands(Commands& commands, CLI::App& app) {
  commands.Add(app, "dump", "Print one snapshot of the database as SQL", [](Session& session) {
    SqlSession sql = session.OpenPatientSession();
    return Dump(sql, session.UnhurriedCall());
  });
  const auto arguments = std::make_shared<LoadArguments>();
  CLI::App& load = commands.Add(
      app, "load", "Add the tables of a dump, a script or a SQLite file to the database",
      [arguments](Session& session) { return RunLoad(*arguments, session); });
  load.add_option("file", arguments->path, "Else standard input")->type_name("PATH");
  load.add_option("--encoding", arguments->encoding, "Of a script, such as utf-16; else UTF-8")
      ->type_name("NAME");
}

}  // namespace inkwell::cli
