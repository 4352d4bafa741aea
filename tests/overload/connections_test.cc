#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/overload/overload_fixture.h"

namespace inkwell::test {
namespace {

using ConnectionsTest = OverloadTest;

// Sets the soft limit on the descriptors of a process, or raises it to the hard one.
void LimitDescriptors(pid_t process, rlim_t soft = RLIM_INFINITY) {
  rlimit limit{};
  ASSERT_EQ(prlimit(process, RLIMIT_NOFILE, nullptr, &limit), 0);
  limit.rlim_cur = std::min(soft, limit.rlim_max);
  ASSERT_EQ(prlimit(process, RLIMIT_NOFILE, &limit, nullptr), 0);
}

// A connection that says nothing.
class Socket {
 public:
  explicit Socket(const Daemon& daemon) {
    sockaddr_un address{.sun_family = AF_UNIX};
    daemon.socket().copy(address.sun_path, sizeof(address.sun_path) - 1);
    EXPECT_EQ(connect(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
  }
  Socket(const Socket&) = delete;
  ~Socket() { close(descriptor_); }

  // Waits for the daemon's greeting, or for it to hang up.
  bool IsGreeted() const {
    char byte = 0;
    return read(descriptor_, &byte, 1) == 1;
  }

 private:
  const int descriptor_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

TEST_F(ConnectionsTest, AThousandAreServedWhateverTheSoftLimitOnDescriptors) {
  LimitDescriptors(0, 256);
  RestartWith({});
  LimitDescriptors(0);
  const int count = Streams();
  Crowd crowd(daemon, {kPipeline, PipelineOf(ExecuteCall(Sql("SELECT 1")))}, count, count);
  EXPECT_EQ(crowd.Await(&Crowd::Tally::answered, count).ended, 0);
  ExpectServed();
  ReportCount("connections", count);
}

TEST_F(ConnectionsTest, ThosePastTheLimitAreClosed) {
  RestartWith({"--max-connections=10", "--framed-socket=false"});
  Must("SELECT 1");
  {
    std::deque<Socket> sockets;
    int greeted = 0;
    for (int i = 0; i < 20; ++i) greeted += sockets.emplace_back(daemon).IsGreeted() ? 1 : 0;
    EXPECT_EQ(greeted, 9);
    MustExecute(InsertTag("meanwhile"));
  }
}

TEST_F(ConnectionsTest, TheDaemonOutlastsALackOfDescriptors) {
  ExpectServed();
  LimitDescriptors(daemon.process().pid(), 64);
  std::deque<Socket> sockets;
  for (int i = 0; i < 100; ++i) sockets.emplace_back(daemon);
  ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, "descriptor limit"));
  MustExecute(InsertTag("meanwhile"));
}

}  // namespace
}  // namespace inkwell::test
