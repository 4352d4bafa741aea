#include <deque>
#include <thread>

#include "tests/overload/overload_fixture.h"
#include "tests/support/raw_frames.h"

namespace inkwell::test {
namespace {

using FramedOverloadTest = OverloadTest;

std::string FrameOf(const v1::Call& call, int times = 1) {
  v1::PipelineRequest request;
  for (int i = 0; i < times; ++i) *request.add_calls() = call;
  return Frame('M', request.SerializeAsString());
}

TEST_F(FramedOverloadTest, LargeMessagesThatArriveTogetherWaitTheirTurn) {
  RestartWith({kNobodyStalls});
  const std::string bytes =
      Hello(kPipelinePath) +
      FrameOf(
          ExecuteCall(Sql("SELECT length(?)", std::string(MaxRequestSize() - 100, 'x')), 600'000));
  std::vector<std::jthread> senders(QuickOrLong(100, 300));
  for (std::jthread& sender : senders) {
    sender = std::jthread([&] {
      const RawFrames raw(daemon);
      raw.Send(bytes);
      const auto response = raw.Read<v1::PipelineResponse>();
      ASSERT_EQ(response.replies_size(), 1);
      EXPECT_TRUE(response.replies(0).has_execute()) << response.replies(0).error().message();
    });
  }
}

TEST_F(FramedOverloadTest, SendersThatStallInALargeMessageMakeWayForOthers) {
  std::deque<RawFrames> stalled;
  for (size_t held = 0; held < MaxCallMemory(); held += MaxRequestSize()) {
    stalled.emplace_back(daemon).Send(Hello(kPipelinePath) + FrameHeaderOf('M', MaxRequestSize()));
  }
  ExpectServed();
  ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, "stalled in the middle of a large"));
  EXPECT_OK(client().Execute(Sql("SELECT length(?)", std::string(MaxRequestSize() / 2, 'x')),
                             {.timeout = absl::Minutes(1)}));
}

TEST_F(FramedOverloadTest, ClientsThatDoNotReadAreCancelled) {
  const std::string bytes =
      Hello(kPipelinePath) + FrameOf(ExecuteCall(Sql("SELECT zeroblob(50000)")), 1000);
  std::deque<RawFrames> deaf;
  for (int i = 0; i < QuickOrLong(50, 500); ++i) deaf.emplace_back(daemon).Send(bytes);
  ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, "calls whose clients do not read"));
}

}  // namespace
}  // namespace inkwell::test
