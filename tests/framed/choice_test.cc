// The files of the framed socket, and when the client uses it.
#include <unistd.h>

#include <filesystem>

#include "base/unix_address.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

namespace fs = std::filesystem;

class ChoiceTest : public DaemonTest {
 protected:
  absl::Status TryNewClient(const std::string& address) {
    return Client({.address = address, .wait_for_daemon = false}).Execute(Sql("SELECT 1")).status();
  }
};

TEST_F(ChoiceTest, TheClientUsesTheFramedSocketForPipelinedAndUnaryCalls) {
  fs::remove(daemon.socket());
  const absl::StatusOr<Descriptor> mute = ListenOnSocket(daemon.socket());
  ASSERT_OK(mute);
  Client fresh({.address = daemon.address()});
  EXPECT_OK(fresh.Execute(InsertTag("a")));
  EXPECT_OK(fresh.OpenSession().Execute(Sql("BEGIN; SELECT 1; COMMIT")));
  EXPECT_OK(fresh.ListTemplates());
}

TEST_F(ChoiceTest, OneClientFollowsADaemonFromOneTransportToTheOtherAndBack) {
  Client lasting({.address = daemon.address()});
  for (const bool framed : {false, true, false, true}) {
    daemon.Kill();  // It leaves its sockets behind.
    ASSERT_OK(daemon.Start({framed ? "--framed-socket=true" : "--framed-socket=false"}));
    EXPECT_EQ(ConnectToSocket(daemon.framed_socket()).ok(), framed);
    EXPECT_OK(lasting.Execute(ReadRequest(Sql("SELECT 1"))));
    EXPECT_OK(lasting.ListTemplates());
  }
}

TEST_F(ChoiceTest, ASocketOfAnotherUserIsNotTakenForTheDaemons) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  Restart({"--framed-socket=false"});
  const absl::StatusOr<Descriptor> mute = ListenOnSocket(daemon.framed_socket());
  ASSERT_OK(mute);
  ASSERT_EQ(chown(daemon.framed_socket().c_str(), 12345, 12345), 0);
  EXPECT_OK(TryNewClient(daemon.address()));
}

TEST_F(ChoiceTest, ItHasTheModeOfTheOtherAndGoesWithIt) {
  EXPECT_EQ(fs::status(daemon.framed_socket()).permissions(), static_cast<fs::perms>(0600));
  Restart({"--socket-mode=0660"});
  EXPECT_EQ(fs::status(daemon.framed_socket()).permissions(), static_cast<fs::perms>(0660));
  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_FALSE(fs::exists(daemon.framed_socket()));
  EXPECT_THAT(TryNewClient(daemon.address()), FailsSaying(Code::kUnavailable, "No such file"));
}

TEST_F(ChoiceTest, AFileInItsPlaceIsLeftAlone) {
  daemon.Stop();
  WriteFile(daemon.framed_socket(), "mine");
  EXPECT_FALSE(daemon.Start().ok());
  EXPECT_THAT(daemon.log(), testing::HasSubstr("-framed exists and is not a socket"));
  EXPECT_EQ(ReadFile(daemon.framed_socket()), "mine");
  Restart({"--framed-socket=false"});
}

TEST_F(ChoiceTest, APathWithNoRoomForTheSuffixIsServedOverGrpc) {
  std::string path = daemon.directory().File("");
  ASSERT_LT(path.size(), kMaxSocketPath);
  path.resize(kMaxSocketPath, 's');
  Restart({"--listen", "unix:" + path});
  EXPECT_THAT(daemon.log(), testing::HasSubstr("too long for a socket"));
  EXPECT_OK(TryNewClient("unix:" + path));
}

}  // namespace
}  // namespace inkwell::test
