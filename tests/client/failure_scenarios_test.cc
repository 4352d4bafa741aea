// Runs failure_scenarios.txt, which the tests of the other clients share.
#include <absl/strings/str_split.h>

#include <future>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

struct FailureScenario {
  std::string request;
  std::string stage;
  std::string event;
  std::string outcome;
  std::string rows;
};

std::vector<FailureScenario> FailureScenarios() {
  std::vector<FailureScenario> all;
  const std::string table = ReadFile("tests/client/failure_scenarios.txt");
  for (const std::string_view line : absl::StrSplit(table, '\n', absl::SkipEmpty())) {
    const Lines words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (words[0] != "#") all.push_back({words[0], words[1], words[2], words[3], words[4]});
  }
  return all;
}

class FailureScenarioTest : public DaemonTest, public testing::WithParamInterface<FailureScenario> {
 protected:
  static v1::ExecuteRequest RequestOf(std::string_view kind) {
    if (kind == "read") return ReadRequest(Sql("SELECT 1"));
    v1::ExecuteRequest request = Request(InsertTag("a"));
    if (kind == "keyed") request.set_idempotency_key("key");
    return request;
  }
};

INSTANTIATE_TEST_SUITE_P(, FailureScenarioTest, testing::ValuesIn(FailureScenarios()),
                         [](const auto& info) {
                           return info.param.request + "_" + info.param.stage + "_" +
                                  info.param.event;
                         });

TEST_P(FailureScenarioTest, HasItsOutcome) {
  const auto& [request, stage, event, outcome, rows] = GetParam();
  std::promise<absl::Status> promise;
  auto caller = std::make_unique<Client>(ClientOptions{.address = daemon.address()});
  Transaction holding_the_writer = client().BeginWrite();
  if (stage == "unsent") {
    daemon.Stop();
  } else if (stage == "queued") {
    ASSERT_OK(holding_the_writer.Begin());
  } else {
    ASSERT_OK(caller->Execute(RequestOf("read")));
    daemon.Freeze();
  }
  caller->Execute(RequestOf(request),
                  [&](const auto& response) { promise.set_value(response.status()); },
                  {.timeout = event == "deadline" ? absl::Seconds(1) : absl::Minutes(1)});
  while (stage == "queued" && client().GetStatus().value().queued_writes() == 0) continue;

  const auto restart = [&] {
    if (stage != "unsent") daemon.Kill();
    EXPECT_OK(daemon.Restart());
  };
  if (event == "restart") restart();
  if (event == "close") caller.reset();
  const absl::Status status = promise.get_future().get();
  EXPECT_EQ(status.ok() ? "OK" : ToError(status).reason(), outcome);
  if (event != "restart") restart();
  if (rows != "?") {
    EXPECT_EQ(Rows("SELECT count(*) FROM item"), Lines{rows});
  }
}

}  // namespace
}  // namespace inkwell::test
