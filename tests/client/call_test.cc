// Blocking and asynchronous calls, over Pipeline and as unary RPCs.

#include <absl/synchronization/blocking_counter.h>

#include <future>
#include <optional>
#include <thread>
#include <vector>

#include "client/client.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr CallOptions kBriefly{.timeout = absl::Milliseconds(50)};

class DirectIo : public testing::Environment {
  void SetUp() override { PreferDirectIo(); }
};
const auto* const kDirectIo = testing::AddGlobalTestEnvironment(new DirectIo);

v1::ExecuteRequest InsertRequest(std::string_view tag) { return Request(InsertTag(tag)); }

int64_t OnlyInteger(const v1::ExecuteResponse& response) {
  return response.results(0).rows(0).values(0).integer();
}

std::future<absl::Status> Launch(Client& client, const v1::ExecuteRequest& request,
                                 CallOptions options = {}) {
  std::promise<absl::Status> promise;
  std::future<absl::Status> future = promise.get_future();
  client.Execute(
      request,
      [promise = std::move(promise)](const auto& response) mutable {
        promise.set_value(response.status());
      },
      options);
  return future;
}

class CallTest : public DaemonTest, public testing::WithParamInterface<bool> {
 protected:
  ClientOptions Options() { return {.address = daemon.address(), .use_pipeline = GetParam()}; }

  static void RoundTrip(Client& caller) { EXPECT_OK(caller.Execute(ReadRequest(Sql("SELECT 1")))); }

  void AwaitQueuedWrite() {
    while (client().GetStatus().value().queued_writes() == 0) continue;
  }

  void Crash() {
    daemon.Kill();
    ASSERT_OK(daemon.Restart());
  }
};

INSTANTIATE_TEST_SUITE_P(, CallTest, testing::Bool(),
                         [](const auto& info) { return info.param ? "Pipeline" : "Unary"; });

TEST_P(CallTest, EveryCallOfManyThreadsGetsItsOwnReply) {
  constexpr int kThreads = 8;
  constexpr int kCalls = 100;
  absl::BlockingCounter callbacks(kThreads * kCalls);
  Client caller(Options());
  std::vector<std::jthread> threads(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads[t] = std::jthread([&, t] {
      const std::thread::id own_thread = std::this_thread::get_id();
      for (int n = t * kCalls; n < (t + 1) * kCalls; ++n) {
        caller.Execute(Request(Sql("SELECT ?1", -n)), [&, n, own_thread](const auto& response) {
          EXPECT_TRUE(response.ok() && OnlyInteger(*response) == -n) << response.status();
          EXPECT_NE(std::this_thread::get_id(), own_thread);
          callbacks.DecrementCount();
        });
        const auto response = caller.Execute(Request(Sql("SELECT ?1", n)));
        EXPECT_TRUE(response.ok() && OnlyInteger(*response) == n) << response.status();
      }
    });
  }
  callbacks.Wait();
}

TEST_P(CallTest, ACallbackMayMakeBlockingAndAsynchronousCalls) {
  Client caller(Options());
  std::promise<std::future<absl::Status>> nested;
  caller.Execute(InsertRequest("first"), [&](const auto& response) {
    EXPECT_OK(caller.Execute(InsertRequest("blocking")));
    EXPECT_TRUE(response.ok() && response->results(0).last_insert_rowid() == 1);
    nested.set_value(Launch(caller, InsertRequest("asynchronous")));
  });
  EXPECT_OK(nested.get_future().get().get());
  EXPECT_THAT(Tags(), ElementsAre("first", "blocking", "asynchronous"));
}

TEST_P(CallTest, ABadRequestFailsAlone) {
  Client caller(Options());
  auto huge = Launch(caller, InsertRequest(std::string(32 << 20, 'x')));
  auto malformed = Launch(caller, InsertRequest("\xff"));
  auto wrapped = Launch(caller, Request(Sql("SELECT ?1", uint64_t{1} << 63)));
  EXPECT_OK(caller.Execute(InsertRequest("good")));
  EXPECT_THAT(huge.get(), Fails(Code::kResourceExhausted, "REQUEST_TOO_LARGE"));
  EXPECT_THAT(malformed.get(), Fails(Code::kInvalidArgument));
  EXPECT_THAT(wrapped.get(), Fails(Code::kInvalidArgument));
  EXPECT_THAT(Tags(), ElementsAre("good"));
}

TEST_P(CallTest, AnIdleClientWritesAfterARestart) {
  for (const bool wait : {true, false}) {
    ClientOptions options = Options();
    options.wait_for_daemon = wait;
    Client caller(options);
    RoundTrip(caller);
    Crash();
    EXPECT_OK(caller.Execute(InsertRequest(absl::StrCat("crash", wait))));
    ASSERT_OK(daemon.Restart());
    EXPECT_OK(Launch(caller, InsertRequest(absl::StrCat("stop", wait))).get());
  }
  EXPECT_THAT(Tags(), ElementsAre("crash1", "stop1", "crash0", "stop0"));
}

TEST_P(CallTest, AnUnsentCallWaitsForTheDaemonUntilItsDeadline) {
  daemon.Stop();
  Client caller(Options());
  auto patient = Launch(caller, InsertRequest("patient"));
  EXPECT_THAT(caller.Execute(InsertRequest("hasty"), kBriefly),
              FailsSaying(Code::kDeadlineExceeded, daemon.address()));
  ASSERT_OK(daemon.Restart());
  EXPECT_OK(patient.get());
  EXPECT_THAT(Tags(), ElementsAre("patient"));
}

TEST_P(CallTest, AClientThatDoesNotWaitNamesTheAddressAndRecovers) {
  daemon.Stop();
  ClientOptions options = Options();
  options.wait_for_daemon = false;
  Client caller(options);
  EXPECT_THAT(caller.Execute(InsertRequest("a")),
              FailsSaying(Code::kUnavailable, daemon.address()));
  ASSERT_OK(daemon.Restart());
  EXPECT_OK(caller.Execute(InsertRequest("a")));
}

TEST_P(CallTest, AWriteIsNeverSentTwice) {
  Client caller(Options());
  RoundTrip(caller);
  Transaction holding_the_writer = client().BeginWrite();
  ASSERT_OK(holding_the_writer.Begin());
  auto write = Launch(caller, InsertRequest("lost"));
  AwaitQueuedWrite();
  Crash();
  EXPECT_THAT(write.get(), Fails(Code::kUnknown, "OUTCOME_UNKNOWN"));
  EXPECT_OK(caller.Execute(InsertRequest("later")));
  EXPECT_THAT(Tags(), ElementsAre("later"));
}

TEST_P(CallTest, AReadIsSentAgain) {
  Client caller(Options());
  RoundTrip(caller);
  daemon.Freeze();
  auto read = Launch(caller, ReadRequest(Sql("SELECT 1")));
  Crash();
  EXPECT_OK(read.get());
}

TEST_P(CallTest, CallsToAFrozenDaemonExpire) {
  Client caller(Options());
  RoundTrip(caller);
  daemon.Freeze();
  auto read = Launch(caller, ReadRequest(Sql("SELECT 1")), kBriefly);
  EXPECT_THAT(caller.Execute(InsertRequest("a"), {.timeout = absl::Milliseconds(200)}),
              Fails(Code::kUnknown, "OUTCOME_UNKNOWN"));
  EXPECT_THAT(read.get(), Fails(Code::kDeadlineExceeded));
  daemon.Thaw();
  RoundTrip(caller);
}

TEST_P(CallTest, DestroyingTheClientAnswersItsCalls) {
  Transaction holding_the_writer = client().BeginWrite();
  ASSERT_OK(holding_the_writer.Begin());
  std::future<absl::Status> retry;
  {
    Client caller(Options());
    caller.Execute(InsertRequest("a"), [&](const auto& response) {
      EXPECT_THAT(response.status(), Fails(Code::kUnknown, "OUTCOME_UNKNOWN"));
      retry = Launch(caller, InsertRequest("b"));
    });
    AwaitQueuedWrite();
  }
  EXPECT_THAT(retry.get(), Fails(Code::kCancelled));
}

using PipelinedCallTest = DaemonTest;

TEST_F(PipelinedCallTest, TheDaemonIsToldTheDeadline) {
  Transaction holding_the_writer = client().BeginWrite();
  ASSERT_OK(holding_the_writer.Begin());
  EXPECT_THAT(client().Execute(InsertRequest("a"), kBriefly), Fails(Code::kDeadlineExceeded));
  holding_the_writer.Rollback();
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(PipelinedCallTest, WritesKeepTheirOrderAcrossMessages) {
  const std::string body(300'000, 'x');
  Lines expected;
  std::vector<std::future<absl::Status>> writes;
  for (int n = 0; n < 20; ++n) {
    expected.push_back(absl::StrCat(n));
    writes.push_back(Launch(
        client(), Request(Sql("INSERT INTO item (tag, body) VALUES (?1, ?2)", n, Blob(body)))));
  }
  for (auto& write : writes) EXPECT_OK(write.get());
  EXPECT_EQ(Tags(), expected);
}

TEST_F(PipelinedCallTest, BuildersBindEveryKindOfValue) {
  const char* const no_text = nullptr;
  EXPECT_THAT(Rows("SELECT ?, ?, ?, ?, ?, ?, ?, ?", INT64_MIN, uint64_t{INT64_MAX}, true, "a",
                   Blob("b"), no_text, std::optional<int>(), std::optional(0.5)),
              ElementsAre("-9223372036854775808|9223372036854775807|1|a|x'62'|NULL|NULL|0.5"));
}

TEST_F(PipelinedCallTest, TemplatesAreRegisteredCalledAndDeleted) {
  v1::Template definition;
  definition.set_name("tag");
  definition.set_sql("UPDATE item SET tag = :tag WHERE id = :id");
  ASSERT_OK(client().RegisterTemplate(definition));
  EXPECT_OK(client().Execute(
      Request(Sql("INSERT INTO item (id) VALUES (7) RETURNING id"),
              FromTemplate("tag", Named("id", ResultOf(0)), Named("tag", "a"), ExpectRows(1)))));
  EXPECT_THAT(Tags(), ElementsAre("a"));
  EXPECT_EQ(client().ListTemplates().value().templates_size(), 1);
  EXPECT_OK(client().DeleteTemplate("tag"));
  EXPECT_THAT(client().Describe(FromTemplate("tag")), Fails(Code::kNotFound));
}

}  // namespace
}  // namespace inkwell::test
