#include "tests/bench/drivers.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "tests/bench/inkwell_server.h"
#include "tests/bench/postgres_server.h"

namespace inkwell::bench {

absl::StatusOr<std::string> MeasureDriver(const Plan& plan, Setting setting,
                                          const std::string& program) {
  PostgresServer postgres;
  ABSL_RETURN_IF_ERROR(postgres.Start(plan, setting));
  ABSL_ASSIGN_OR_RETURN(const auto inkwell, InkwellServer::Start(plan, setting));
  test::Command command{.arguments = absl::StrSplit(program, ' ')};
  command.arguments.insert(command.arguments.end(),
                           {inkwell->daemon().address(), postgres.socket_directory(),
                            setting == Setting::kSlowSync ? "slow" : "fast",
                            absl::StrCat(plan.runs), absl::StrCat(plan.seconds)});
  const test::Outcome outcome = test::RunCommand(command);
  if (outcome.exit_code != 0) return absl::InternalError(outcome.out + outcome.err);
  return outcome.out;
}

}  // namespace inkwell::bench
