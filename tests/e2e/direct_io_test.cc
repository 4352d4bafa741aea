// Which threads read the daemon's sockets, with and without PreferDirectIo.
#include <cstdlib>

#include "tests/support/fixture.h"
#include "tests/support/process_usage.h"

namespace inkwell::test {
namespace {

class DirectIoTest : public DaemonTest {
 protected:
  // How often the threads of gRPC's own pool have slept.
  int64_t SleepsOfGrpcThreads() {
    int64_t sleeps = 0;
    for (const auto& thread : std::filesystem::directory_iterator(ProcPath(daemon, "task"))) {
      const std::string status = ReadFile(thread.path() / "status");
      if (!status.starts_with("Name:\tevent_engine")) continue;
      constexpr std::string_view kLabel = "\nvoluntary_ctxt_switches:";
      sleeps += std::stoll(status.substr(status.find(kLabel) + kLabel.size()));
    }
    return sleeps;
  }
};

// It goes by the target's name, so that it fails if the variant's environment has no effect. It
// also fails once gRPC drops the experiments that PreferDirectIo rests on.
TEST_F(DirectIoTest, GrpcsThreadsServeTheCallsOnlyInTheVariantWithoutIt) {
  constexpr int kCalls = 1000;
  Restart({"--framed-socket=false"});
  // With several loops, gRPC's threads also wake in bursts, so the calmest round counts.
  int64_t sleeps = INT64_MAX;
  for (int round = 0; round < 5; ++round) {
    const int64_t before = SleepsOfGrpcThreads();
    for (int i = 0; i < kCalls; ++i) Must("SELECT 1");
    sleeps = std::min(sleeps, SleepsOfGrpcThreads() - before);
  }
  const char* const target = std::getenv("TEST_TARGET");
  const bool direct = target == nullptr || !std::string_view(target).ends_with("plain_grpc");
  EXPECT_EQ(sleeps < kCalls / 4, direct) << sleeps << " sleeps in " << kCalls << " calls";
}

}  // namespace
}  // namespace inkwell::test
