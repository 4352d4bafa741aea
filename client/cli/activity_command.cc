// inkwell activity, cancel and top: what the daemon spends its time on, and how to stop it.
#include <absl/strings/numbers.h>

#include <cstdint>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>

#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

std::string_view ActivityStateName(v1::Activity::State state) {
  switch (state) {
    case v1::Activity::STATE_WAITING:
      return "waiting";
    case v1::Activity::STATE_RUNNING:
      return "running";
    case v1::Activity::STATE_IDLE:
      return "idle";
    default:
      return "unknown";
  }
}

absl::Status PrintActivity(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto list, session.client.ListActivity(session.call));
  v1::StatementResult report =
      NewReport({"id", "caller", "method", "state", "writer", "age_ms", "sql"});
  if (list.locked_out()) {
    *report.add_rows() = BatchRow(nullptr, "another process", "", "running", "holds", nullptr, "");
  }
  for (const v1::Activity& activity : list.activities()) {
    std::string_view writer = activity.writes() ? "needs" : "";
    if (activity.holds_writer()) writer = "holds";
    *report.add_rows() = BatchRow(static_cast<int64_t>(activity.id()), activity.caller(),
                                  activity.method(), ActivityStateName(activity.state()), writer,
                                  static_cast<int64_t>(activity.age_ms()), activity.sql());
  }
  return session.output.Print(report);
}

absl::Status RunCancel(std::string_view id_text, Session& session) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(id_text, &id)) {
    return kBadArgument("cancel takes an id that inkwell activity shows, not '", id_text, "'");
  }
  ABSL_RETURN_IF_ERROR(session.client.CancelActivity(id, session.call));
  v1::StatementResult report = NewReport({"cancelled"});
  *report.add_rows() = BatchRow(static_cast<int64_t>(id));
  return session.output.Print(report);
}

absl::Status PrintTop(int limit, Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto list, session.client.ListStatements(session.call));
  v1::StatementResult report = NewReport({"total_ms", "calls", "mean_us", "rows", "sql"});
  const auto add = [&](const v1::StatementTotals& totals, std::string_view sql) {
    if (totals.calls() == 0) return;
    *report.add_rows() = BatchRow(static_cast<int64_t>(totals.total_us() / 1000),
                                  static_cast<int64_t>(totals.calls()),
                                  static_cast<int64_t>(totals.total_us() / totals.calls()),
                                  static_cast<int64_t>(totals.rows()), sql);
  };
  for (const v1::StatementTotals& totals : list.statements() | std::views::take(limit)) {
    add(totals, totals.sql());
  }
  add(list.others(), "(statements for which there was no room)");
  return session.output.Print(report);
}

}  // namespace

void AddActivityCommands(Commands& commands, CLI::App& app) {
  commands.Add(app, "activity", "List the running and waiting calls, and open transactions",
               PrintActivity);

  const auto id = std::make_shared<std::string>();
  commands
      .Add(app, "cancel", "Stop a call or transaction, which then changes nothing",
           [id](Session& session) { return RunCancel(*id, session); })
      .add_option("id", *id, "As inkwell activity shows it")
      ->required();

  const auto limit = std::make_shared<int>(20);
  commands
      .Add(app, "top", "List the statements that have taken the most time",
           [limit](Session& session) { return PrintTop(*limit, session); })
      .add_option("--limit", *limit, "Print at most this many")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

}  // namespace inkwell::cli
