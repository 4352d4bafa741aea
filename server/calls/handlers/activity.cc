#include "server/calls/handlers/activity.h"

#include <spdlog/spdlog.h>

#include <chrono>

#include "base/text.h"
#include "storage/sqlite/statement_totals.h"

namespace inkwell::server {
namespace {

v1::Activity::State WireStateOf(storage::Activity::State state) {
  switch (state) {
    case storage::Activity::State::kWaiting:
      return v1::Activity::STATE_WAITING;
    case storage::Activity::State::kRunning:
      return v1::Activity::STATE_RUNNING;
    case storage::Activity::State::kIdle:
      break;
  }
  return v1::Activity::STATE_IDLE;
}

void ReportCost(const storage::StatementCost& cost, v1::StatementTotals& totals) {
  totals.set_sql(cost.sql);
  totals.set_calls(cost.calls);
  totals.set_total_us(cost.time / std::chrono::microseconds(1));
  totals.set_rows(cost.rows);
}

}  // namespace

absl::Status ListActivity(storage::Engine& engine, const v1::ListActivityRequest& /*request*/,
                          v1::ListActivityResponse& response) {
  const storage::ActivityList list = engine.ListActivity();
  response.set_locked_out(list.locked_out);
  for (const storage::Activity& activity : list.activities) {
    v1::Activity& shown = *response.add_activities();
    shown.set_id(activity.id);
    shown.set_caller(Printable(activity.description.caller));
    shown.set_method(activity.description.method);
    shown.set_state(WireStateOf(activity.state));
    shown.set_writes(activity.writes);
    shown.set_holds_writer(activity.holds_writer);
    shown.set_age_ms(activity.age / std::chrono::milliseconds(1));
    shown.set_sql(activity.ShownSql());
  }
  return absl::OkStatus();
}

absl::Status CancelActivity(storage::Engine& engine, const v1::CancelActivityRequest& request,
                            v1::CancelActivityResponse& /*response*/) {
  ABSL_RETURN_IF_ERROR(engine.Cancel(request.id()));
  spdlog::info("an operator cancelled activity {}", request.id());
  return absl::OkStatus();
}

absl::Status ListStatements(storage::Engine& /*engine*/,
                            const v1::ListStatementsRequest& /*request*/,
                            v1::ListStatementsResponse& response) {
  const storage::StatementCosts costs = storage::ListStatementCosts();
  for (const storage::StatementCost& cost : costs.statements) {
    ReportCost(cost, *response.add_statements());
  }
  ReportCost(costs.others, *response.mutable_others());
  return absl::OkStatus();
}

}  // namespace inkwell::server
