// inkwell tables and templates: what the database holds.
#include <cstdint>

#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

absl::Status PrintTableSizes(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto list, session.client.ListTables(session.call));
  v1::StatementResult report = NewReport({"name", "type", "table", "rows", "bytes"});
  for (const v1::StoredObject& object : list.objects()) {
    *report.add_rows() =
        BatchRow(object.name(), object.type(), object.table(), static_cast<int64_t>(object.rows()),
                 static_cast<int64_t>(object.bytes()));
  }
  return session.output.Print(report);
}

absl::Status PrintTemplates(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto list, session.client.ListTemplates(session.call));
  v1::StatementResult report = NewReport({"name", "sql"});
  for (const v1::Template& stored : list.templates()) {
    *report.add_rows() = BatchRow(stored.name(), stored.sql());
  }
  return session.output.Print(report);
}

}  // namespace

void AddListingCommands(Commands& commands, CLI::App& app) {
  commands.Add(app, "tables", "List the rows and bytes of each table and index", PrintTableSizes);
  commands.Add(app, "templates", "List the registered templates", PrintTemplates);
}

}  // namespace inkwell::cli
