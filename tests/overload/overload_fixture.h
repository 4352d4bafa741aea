#pragma once

#include <algorithm>

#include "tests/overload/crowd.h"
#include "tests/support/fixture.h"
#include "tests/support/process_usage.h"
#include "tests/support/raw_calls.h"
#include "tests/support/trial.h"

namespace inkwell::test {

inline constexpr size_t kMiB = 1 << 20;

// For a test whose clients are all well-behaved: how fast they are must not decide its outcome.
inline constexpr char kNobodyStalls[] = "--stall-timeout=1h";

inline constexpr char kExecute[] = "DatabaseService/Execute";
inline constexpr char kQuery[] = "DatabaseService/Query";
inline constexpr char kTransact[] = "DatabaseService/Transact";
inline constexpr char kPipeline[] = "PipelineService/Pipeline";
inline constexpr char kSubscribe[] = "OutboxService/Subscribe";

inline grpc::ByteBuffer QueryOf(std::string_view sql) {
  v1::QueryRequest request;
  *request.mutable_statement() = Sql(sql);
  return Wire(request);
}

inline grpc::ByteBuffer PipelineOf(const v1::Call& call, int times = 1) {
  v1::PipelineRequest request;
  for (int i = 0; i < times; ++i) *request.add_calls() = call;
  return Wire(request);
}

// Every test ends with a daemon that still serves, and whose memory and threads stayed within a
// cap. The long form has the limits that follow from that cap, and the quick form smaller sizes.
class OverloadTest : public DaemonTest {
 protected:
  static constexpr int kMemoryLimitMiB = 256;

  static size_t MaxCallMemory() { return QuickOrLong(48, 54) * kMiB; }
  static size_t MaxRequestSize() { return QuickOrLong(4, 13) * kMiB; }
  static int MaxSnapshots() { return QuickOrLong(8, 27); }
  // In the long form, nearly all the places for streams and connections.
  static int Streams() { return QuickOrLong(1000, 860); }

  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(RestartWith({}));
    Must("CREATE TABLE item(id INTEGER PRIMARY KEY, tag TEXT UNIQUE, body BLOB)");
  }

  void TearDown() override {
    ExpectServed();
    if (MemoryIsMeasurable()) {
      const int64_t peak = PeakResidentBytes(daemon) / kMiB;
      ReportCount("peak MiB", peak);
      EXPECT_LT(peak, kMemoryLimitMiB);
    }
    DaemonTest::TearDown();
  }

  void RestartWith(std::vector<std::string> flags) {
    flags.emplace_back("--readers=4");
    flags.push_back(absl::StrCat("--memory-limit=", kMemoryLimitMiB, "MiB"));
    if (!IsLongForm()) {
      for (const std::string_view small :
           {"--max-request-size=4MiB", "--max-call-memory=48MiB", "--max-snapshots=8",
            "--max-calls=2048", "--max-connections=2048"}) {
        const auto overrides = [&](const std::string& flag) {
          return flag.starts_with(small.substr(0, small.find('=')));
        };
        if (std::ranges::none_of(flags, overrides)) flags.emplace_back(small);
      }
    }
    Restart(std::move(flags));
    threads_at_start_ = Threads(daemon);
  }

  // A well-behaved client writes and reads, by Pipeline and by unary calls on a new connection.
  void ExpectServed() {
    Client unary({.address = daemon.address(), .use_pipeline = false});
    for (Client* each : {&client(), &unary}) {
      const std::string tag = absl::StrCat("served ", ++served_);
      EXPECT_OK(each->Execute(InsertTag(tag), {.timeout = absl::Minutes(1)}));
      const auto found = each->Execute(Sql("SELECT tag FROM item WHERE tag = ?1", tag));
      ASSERT_OK(found);
      EXPECT_EQ(ToLines(*found), Lines{tag});
    }
    constexpr int kReadersAndGrpcPool = 4 + 16;
    EXPECT_LE(Threads(daemon), threads_at_start_ + MaxSnapshots() + kReadersAndGrpcPool);
  }

 private:
  int64_t threads_at_start_ = 0;
  int served_ = 0;
};

}  // namespace inkwell::test
