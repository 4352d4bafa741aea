// Callers that are mistaken, slow or in the way.
#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "tests/support/fixture.h"
#include "tests/support/process_usage.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using CallersTest = DaemonTest;

TEST_F(CallersTest, JsonSentAsIfToAWebServiceIsAnError) {
  for (const char* method : {"DatabaseService/Execute", "DatabaseService/Query",
                             "OutboxService/PruneOutbox", "PipelineService/Pipeline"}) {
    const Outcome curl = RunCommand(
        {{"curl", "--silent", "--include", "--unix-socket", daemon.socket(),
          "--http2-prior-knowledge", "--header", "te: trailers", "--header",
          "content-type: application/json", "--data", R"({"statements":[{"sql":"SELECT 1"}]})",
          absl::StrCat("http://localhost/inkwell.v1.", method)}});
    EXPECT_THAT(curl.out, testing::HasSubstr("grpc-status: 3")) << method << curl.err;
    EXPECT_THAT(curl.out, testing::HasSubstr("not JSON")) << method;
  }
}

// Too few steps for a count of them to notice. The status says where the statement runs, and it
// answers only while the event loop is free.
TEST_F(CallersTest, AReadOfAFewSlowStepsLeavesTheEventLoop) {
  Restart({"--event-loops=1"});
  for (const int rows : {60, 3}) {
    Must("DELETE FROM item");
    Must(Counting("INSERT INTO item(body) SELECT hex(zeroblob(30000)) FROM n", rows));
    const v1::Statement slow =
        Sql(absl::StrCat("SELECT sum(instr(body, ?1)), ", rows, " FROM item"),
            std::string(30000, '0') + "1");
    std::jthread caller([&](const std::stop_token& stop) {
      for (int i = 0; i < 200 && !stop.stop_requested(); ++i) MustExecute(slow);
    });
    Client watcher({.address = daemon.address()});
    bool seen_in_pool = false;
    for (int i = 0; i < 100'000 && !seen_in_pool; ++i) {
      seen_in_pool = watcher.GetStatus().value().running_reads() > 0;
    }
    EXPECT_TRUE(seen_in_pool) << rows << " rows";
  }
}

TEST_F(CallersTest, TheNumberOfEventLoopsCanBeChosen) {
  Restart({"--event-loops=1"});
  const int64_t with_one = Threads(daemon);
  Restart({"--event-loops=9"});
  EXPECT_GE(Threads(daemon), with_one + 8);
  EXPECT_EQ(Rows("SELECT 1"), Lines{"1"});
}

// Each caller goes on for a while after the first refusal, as one with calls in flight does.
TEST_F(CallersTest, CallsThatMeetAStopAreToldSo) {
  for (int round = 0; round < 5; ++round) {
    Restart();
    const auto stub = v1::DatabaseService::NewStub(Connect(daemon));
    absl::Mutex mutex;
    std::set<std::string> reasons;
    std::atomic<int> until_signal = 300;
    const auto call_until_refused = [&] {
      for (int refusals = 0; refusals < 100;) {
        grpc::ClientContext context;
        v1::ExecuteResponse response;
        const absl::Status status =
            FromGrpcStatus(stub->Execute(&context, Request(Sql("SELECT 1")), &response));
        if (--until_signal == 0) daemon.process().Signal(SIGTERM);
        if (status.ok()) continue;
        ++refusals;
        const absl::MutexLock lock(mutex);
        reasons.insert(ToError(status).reason());
      }
    };
    {
      std::array<std::jthread, 16> callers;
      for (std::jthread& caller : callers) caller = std::jthread(call_until_refused);
    }
    EXPECT_EQ(daemon.process().Wait().exit_code, 0);
    reasons.erase("UNAVAILABLE");  // A call that came after the daemon had gone.
    EXPECT_THAT(reasons, testing::ElementsAre("SHUTTING_DOWN"));
  }
}

}  // namespace
}  // namespace inkwell::test
