// Retried writes, through a link that drops replies, to a daemon that is killed at random.
#include <absl/synchronization/mutex.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <random>
#include <thread>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

// Relays one connection at a time, and hangs up instead of passing some of the replies on.
class LossyLink {
 public:
  LossyLink(const std::string& path, const std::string& target, unsigned seed)
      : target_(AddressOf(target)), random_(seed) {
    const sockaddr_un address = AddressOf(path);
    EXPECT_EQ(bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(listen(listener_, 8), 0);
    thread_ = std::thread([this] {
      for (int client; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
           close(client)) {
        Relay(client);
      }
    });
  }
  ~LossyLink() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  int dropped() const { return dropped_; }

 private:
  static sockaddr_un AddressOf(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
  }

  void Relay(int client) {
    const int daemon = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool open = connect(daemon, reinterpret_cast<const sockaddr*>(&target_), sizeof target_) == 0;
    pollfd ends[] = {{client, POLLIN, 0}, {daemon, POLLIN, 0}};
    while (open && poll(ends, 2, -1) > 0) {
      const bool reply = ends[0].revents == 0;
      char bytes[65536];
      const ssize_t size = read(reply ? daemon : client, bytes, sizeof bytes);
      const bool drop = reply && size > 0 && random_() % 60 == 0;
      dropped_ += drop ? 1 : 0;
      open = size > 0 && !drop && send(reply ? client : daemon, bytes, size, MSG_NOSIGNAL) == size;
    }
    close(daemon);
  }

  const sockaddr_un target_;
  const int listener_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::mt19937 random_;
  std::atomic<int> dropped_ = 0;
  std::thread thread_;
};

using ExactlyOnceTest = DaemonTest;

TEST_F(ExactlyOnceTest, RetriedIncrementsAndCommitsEachApplyOnce) {
  constexpr int kCallers = 50;
  constexpr int kRounds = 200;
  constexpr int kTotal = kCallers * kRounds;
  constexpr unsigned kSeed = 20270102;
  Must("CREATE TABLE counter AS SELECT 0 AS n");
  const std::string path = daemon.directory().File("lossy.sock");
  const LossyLink link(path, daemon.socket(), kSeed);
  Client lossy({.address = "unix:" + path, .timeout = absl::Minutes(2)});

  absl::Mutex mutex;
  std::set<int64_t> counts;
  int done = 0;
  int replays = 0;
  // Each caller also counts in an item of its own, which a repeated or lost commit would break.
  const auto call = [&](int caller) {
    const v1::Address item = At("counters", "p", absl::StrCat(caller));
    std::string token;
    for (int round = 1; round <= kRounds; ++round) {
      const std::string id = absl::StrCat(caller, "/", round);
      v1::ExecuteRequest increment = Request(Sql("UPDATE counter SET n = n + 1 RETURNING n"));
      increment.set_idempotency_key(id);
      const auto counted = lossy.Execute(increment);
      const v1::Document value = TextDocument(absl::StrCat(round));
      const auto committed = lossy.Commit(
          CommitOf(At("counters", "p", id),
                   {round == 1 ? Create(item, value) : Replace(item, value, token)}, value));
      absl::MutexLock lock(mutex);
      ++done;
      EXPECT_OK(counted);
      EXPECT_OK(committed);
      if (!counted.ok() || !committed.ok()) continue;
      EXPECT_TRUE(committed->has_receipt()) << committed->DebugString();
      token = committed->receipt().fingerprint();
      counts.insert(counted->results(0).rows(0).values(0).integer());
      replays += counted->replayed() + (committed->disposition() == v1::DISPOSITION_REPLAYED);
    }
  };
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (int caller = 0; caller < kCallers; ++caller) callers.emplace_back(call, caller);
  std::mt19937 random(kSeed);
  for (int next_kill = 0; (next_kill += 1 + random() % 1500) < kTotal;) {
    const auto reached = [&] { return done >= next_kill; };
    mutex.LockWhen(absl::Condition(&reached));
    mutex.unlock();
    daemon.Kill();
    Restart();
  }
  callers.clear();

  EXPECT_GT(link.dropped(), 0);
  EXPECT_GT(replays, 0);
  EXPECT_EQ(counts.size(), kTotal);
  EXPECT_EQ(Rows("SELECT n FROM counter"), Lines{absl::StrCat(kTotal)});
  EXPECT_EQ(Rows("SELECT kind, count(*), sum(payload ->> '$.value.\"$value\"') "
                 "FROM __cohesive_storage_commits_v1 GROUP BY kind"),
            (Lines{absl::StrCat("item|", kCallers, "|", kTotal),
                   absl::StrCat("receipt|", kTotal, "|NULL")}));
}

}  // namespace
}  // namespace inkwell::test
