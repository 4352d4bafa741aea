// kill -9 of the real daemon, again and again, under retrying callers and a subscriber.
#include <absl/synchronization/mutex.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <future>
#include <ranges>
#include <thread>

#include "tests/history/retrying_caller.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

constexpr absl::Duration kPatience = absl::Minutes(1);

// Counts the times that a file in a directory is opened, read or written.
class FileActivity {
 public:
  explicit FileActivity(const std::filesystem::path& directory) {
    EXPECT_GE(inotify_add_watch(events_, directory.c_str(), IN_OPEN | IN_ACCESS | IN_MODIFY), 0);
  }
  ~FileActivity() { close(events_); }

  // Returns when it has seen that many bursts from now on, or the files have gone quiet.
  void Await(int bursts) {
    char buffer[65536];
    while (read(events_, buffer, sizeof buffer) > 0) {
    }
    pollfd ready{events_, POLLIN, 0};
    while (bursts-- > 0 && poll(&ready, 1, /*timeout=*/1000) > 0) {
      EXPECT_GT(read(events_, buffer, sizeof buffer), 0);
    }
  }

 private:
  const int events_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
};

// Counts acknowledgments down.
class Fuse {
 public:
  // The thread that takes the last one kills `victim`, if there is one, without a hand-off that
  // would give a daemon that answered too early the time to catch up.
  bool Burn(int acknowledgments, Process* victim) {
    const absl::MutexLock lock(mutex_);
    left_ = acknowledgments;
    victim_ = victim;
    const auto burnt = [this] { return left_ <= 0 || cut_; };
    const bool in_time = mutex_.AwaitWithTimeout(absl::Condition(&burnt), kPatience);
    victim_ = nullptr;
    return in_time;
  }

  void OnAcknowledged() {
    const absl::MutexLock lock(mutex_);
    if (--left_ == 0 && victim_ != nullptr) victim_->Signal(SIGKILL);
  }

  // Ends the current Burn() and each later one.
  void Cut() {
    const absl::MutexLock lock(mutex_);
    cut_ = true;
  }

 private:
  absl::Mutex mutex_;
  int left_ = 0;
  bool cut_ = false;
  Process* victim_ = nullptr;
};

using Entries = std::vector<std::pair<uint64_t, std::string>>;  // Sequence and emission id.

void Append(const google::protobuf::RepeatedPtrField<v1::OutboxEntry>& page, Entries& entries) {
  for (const v1::OutboxEntry& entry : page) {
    for (const v1::Envelope& envelope : entry.envelopes()) {
      EXPECT_EQ(envelope.payload(), envelope.emission_id());
      entries.emplace_back(entry.sequence(), envelope.emission_id());
    }
  }
}

class KillTest : public DaemonTest {
 protected:
  static constexpr int kCallers = 8;
  static constexpr char kLastEmission[] = "last";

  // Leaves the daemon serving.
  void KillRepeatedly(int kills) {
    Dice dice(kCallers);
    FileActivity activity(daemon.directory().path());
    int while_starting = 0;
    int done = 0;
    for (; done < kills && !HasFailure(); ++done) {
      // A small WAL is checkpointed all the time, and a large one takes longer to recover.
      ASSERT_OK(daemon.Launch({"--max-wal-size", dice.OneIn(3) ? "256MiB" : "2MiB"}));
      const int moment = dice.Below(5);
      const bool at_acknowledgment = moment >= 2;
      if (moment > 0) {
        EXPECT_TRUE(fuse.Burn(1 + dice.Below(40), at_acknowledgment ? &daemon.process() : nullptr))
            << "no write is acknowledged any more:\n"
            << daemon.log();
      }
      if (!at_acknowledgment) activity.Await(1 + dice.Below(8));
      daemon.Kill();
      EXPECT_EQ(daemon.process().Wait().exit_code, 128 + SIGKILL) << daemon.log();
      while_starting += daemon.log().contains(kReadyLog) ? 0 : 1;
    }
    ReportCount("kills", done);
    ReportCount("kills during start-up", while_starting);
    ASSERT_OK(daemon.Start());
  }

  Entries StoredEntries() {
    Entries entries;
    for (v1::ReadOutboxRequest request;; request.set_after_sequence(entries.back().first)) {
      const auto page = client().ReadOutbox(request);
      EXPECT_OK(page);
      if (!page.ok() || page->entries().empty()) return entries;
      Append(page->entries(), entries);
    }
  }

  // The counter went up once for each acknowledged increment, to the value that its caller got.
  void CheckIncrements() {
    std::multimap<int64_t, std::string> ids;
    for (const RetryingCaller& caller : callers) {
      for (const auto& [id, n] : caller.increments()) ids.emplace(n, id);
    }
    Lines expected;
    for (const auto& [n, id] : ids) {
      expected.push_back(absl::StrCat(id, "|", n));
      ASSERT_EQ(n, std::ssize(expected)) << id;
    }
    Outsider outsider(daemon.database());
    EXPECT_EQ(outsider.Rows("SELECT id, n FROM increment ORDER BY rowid"), expected);
    EXPECT_EQ(outsider.Rows("SELECT n FROM counter"), Lines{absl::StrCat(ids.size())});
  }

  void CheckEnvelopes(const Entries& received) {
    EXPECT_EQ(received, StoredEntries());
    for (const RetryingCaller& caller : callers) {
      const auto is_own = [&](const std::string& id) { return id.starts_with(caller.prefix()); };
      EXPECT_EQ(std::ranges::to<Lines>(std::views::values(received) | std::views::filter(is_own)),
                caller.emitted());
    }
  }

  Fuse fuse;
  std::deque<RetryingCaller> callers;
};

TEST_F(KillTest, NothingAcknowledgedIsLostAndNothingIsAppliedTwice) {
  ASSERT_OK(RetryingCaller::CreateSchema(client()));
  const Subscription subscription = client().Subscribe({});
  v1::SubscribeResponse page;
  ASSERT_TRUE(subscription->Read(page)) << subscription->status();
  daemon.Kill();
  std::future<Entries> received = std::async(std::launch::async, [&] {
    Entries entries;
    while ((entries.empty() || entries.back().second != kLastEmission) &&
           subscription->Read(page)) {
      Append(page.entries(), entries);
    }
    EXPECT_OK(subscription->status());
    return entries;
  });
  std::vector<std::jthread> threads;
  for (int i = 0; i < kCallers; ++i) {
    callers.emplace_back(daemon.address(), i, [this] { fuse.OnAcknowledged(); });
    threads.emplace_back([&, &caller = callers.back()](const std::stop_token& stop) {
      while (!stop.stop_requested() && !HasFailure()) caller.Act();
      fuse.Cut();
    });
  }
  KillRepeatedly(QuickOrLong(30, 1000));
  for (std::jthread& thread : threads) thread.request_stop();
  threads.clear();

  v1::ExecuteRequest last;
  *last.add_emit() = EnvelopeOf(kLastEmission, "", kLastEmission);
  last.set_idempotency_key(kLastEmission);
  EXPECT_OK(client().Execute(last));
  received.wait_for(absl::ToChronoSeconds(kPatience));
  subscription->Cancel();
  const Entries entries = received.get();
  if (HasFailure()) return;

  for (RetryingCaller& caller : callers) threads.emplace_back([&] { caller.CheckStoredState(); });
  threads.clear();
  CheckIncrements();
  CheckEnvelopes(entries);
  EXPECT_EQ(Outsider(daemon.database()).Rows("PRAGMA integrity_check"), Lines{"ok"});

  int64_t writes = 0;
  int64_t lost_replies = 0;
  for (const RetryingCaller& caller : callers) {
    writes += caller.writes();
    lost_replies += caller.lost_replies();
  }
  ReportCount("acknowledged writes", writes);
  ReportCount("writes whose reply a kill took", lost_replies);
  ReportCount("envelopes received", entries.size());
}

}  // namespace
}  // namespace inkwell::test
