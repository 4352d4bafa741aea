#include <absl/synchronization/mutex.h>

#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "inkwell/v1/outbox.grpc.pb.h"
#include "tests/outbox/outbox_fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/process_usage.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using SubscribeTest = OutboxTest;

TEST_F(SubscribeTest, TheBacklogComesFirstAndThenEachCommit) {
  EmitMany(2500);
  const Subscription subscription = client().Subscribe(AfterCursor(10));
  const Lines backlog = Take(subscription, 2490);
  ASSERT_EQ(backlog.size(), 2490);
  for (int i = 0; i < 2490; ++i) ASSERT_EQ(backlog[i], absl::StrCat(i + 11, ":", i + 10));
  EmitEach({"live"});
  EXPECT_EQ(Take(subscription, 1), Lines{"2501:live"});
}

TEST_F(SubscribeTest, OnlyNewSkipsTheBacklog) {
  EmitEach({"old"});
  v1::SubscribeRequest request;
  request.set_only_new(true);
  const Subscription subscription = client().Subscribe(request);
  const v1::SubscribeResponse first = NextPage(subscription).value();
  EXPECT_EQ(first.cursor(), 1);
  EXPECT_TRUE(first.caught_up());
  EmitEach({"new"});
  EXPECT_EQ(Take(subscription, 1), Lines{"2:new"});
}

TEST_F(SubscribeTest, NothingUncommittedIsDelivered) {
  const Subscription subscription = client().Subscribe({});
  ASSERT_OK(NextPage(subscription));
  Transaction abandoned = client().BeginWrite();
  ASSERT_OK(abandoned.Emit({Event("gone")}));
  EXPECT_EQ(NextPage(client().Subscribe({})).value().entries_size(), 0);
  abandoned.Rollback();
  Must("INSERT INTO item(tag) VALUES ('emits nothing')");
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Emit({Event("a")}));
  ASSERT_OK(transaction.Commit());
  EXPECT_EQ(EntryLines(NextPage(subscription).value().entries()), Lines{"1:a"});
}

TEST_F(SubscribeTest, EveryCommitWakesEachOfAHundredSubscribers) {
  std::vector<Subscription> subscriptions(100);
  for (Subscription& each : subscriptions) each = client().Subscribe({});
  for (int sequence = 1; sequence <= 20; ++sequence) {
    EmitEach({absl::StrCat("e", sequence)});
    for (const Subscription& each : subscriptions) {
      ASSERT_EQ(Take(each, 1), Lines{absl::StrCat(sequence, ":e", sequence)});
    }
    subscriptions.pop_back();
  }
}

TEST_F(SubscribeTest, ASlowSubscriberHoldsNeitherTheBacklogNorASnapshot) {
  constexpr int kEntries = 160;
  constexpr int kPayloadSize = 256 << 10;
  EmitMany(kEntries, kPayloadSize);
  Restart();
  std::vector<Subscription> stalled(8);
  for (Subscription& each : stalled) {
    each = client().Subscribe({});
    ASSERT_OK(NextPage(each));
  }
  EmitEach({"last"});
  // One that reads everything gives the others time to take all that they can.
  EXPECT_EQ(Take(client().Subscribe({}), kEntries + 1).size(), kEntries + 1);
  EXPECT_EQ(Outsider(daemon.database()).Rows("PRAGMA wal_checkpoint(TRUNCATE)"), Lines{"0|0|0"});
  if (MemoryIsMeasurable()) {
    EXPECT_LT(PeakResidentBytes(daemon), stalled.size() * kEntries * kPayloadSize / 2);
  }
  const Lines rest = Take(stalled.back(), kEntries + 1 - 3);  // Its first page had three.
  EXPECT_EQ(rest.front(), "4:3");
  EXPECT_EQ(rest.back(), "161:last");
}

TEST_F(SubscribeTest, ItResumesAfterTheLastMessageAndNotAtTheAcknowledgment) {
  EmitEach({"a"});
  const Subscription subscription = client().Subscribe(AsConsumer("mail"));
  EXPECT_EQ(Take(subscription, 1), Lines{"1:a"});
  Restart();
  EmitEach({"b"});
  EXPECT_EQ(Take(subscription, 1), Lines{"2:b"});
}

TEST_F(SubscribeTest, AnotherThreadCancelsItWithOrWithoutADaemon) {
  for (const bool daemon_gone : {false, true}) {
    const Subscription subscription = client().Subscribe({});
    ASSERT_OK(NextPage(subscription));
    const std::jthread reader(
        [&] { EXPECT_THAT(NextPage(subscription), Fails(Code::kCancelled, "CANCELLED")); });
    if (daemon_gone) daemon.Kill();
    subscription->Cancel();
  }
  Restart();
}

TEST_F(SubscribeTest, ItsDeadlineEndsIt) {
  const Subscription subscription = client().Subscribe({}, {.timeout = absl::Milliseconds(50)});
  EXPECT_EQ(Take(subscription, 1), Lines{});
  EXPECT_THAT(subscription->status(), Fails(Code::kDeadlineExceeded));
}

// Each write stores its emission id in `item`, whose rowids are thus the order of the commits.
TEST_F(SubscribeTest, WithTheDaemonKilledAtRandomItSeesEveryCommittedEnvelopeInOrderAndNoOther) {
  constexpr int kWriters = 8;
  constexpr int kRounds = 200;
  constexpr unsigned kSeed = 20270102;
  Must("CREATE TABLE orphan (item INTEGER REFERENCES item DEFERRABLE INITIALLY DEFERRED)");
  Client survivor({.address = daemon.address(), .timeout = absl::Minutes(2)});
  const Subscription subscription = survivor.Subscribe({});
  ASSERT_OK(NextPage(subscription));
  Lines seen;
  std::jthread subscriber([&] {
    for (v1::SubscribeResponse page; seen.empty() || seen.back() != "end";) {
      ASSERT_TRUE(subscription->Read(page)) << subscription->status();
      for (const v1::OutboxEntry& entry : page.entries()) {
        for (const v1::Envelope& each : entry.envelopes()) seen.push_back(each.emission_id());
      }
    }
  });

  absl::Mutex mutex;
  int done = 0;
  Lines acknowledged;
  const auto write = [&](int writer) {
    std::mt19937 random(kSeed + writer);
    for (int round = 0; round < kRounds; ++round) {
      const std::string id = absl::StrCat(writer, "/", round);
      const bool fails = random() % 4 == 0;
      bool committed = false;
      if (random() % 8 == 0) {
        Transaction transaction = survivor.BeginWrite();
        committed = transaction.Emit({Event(id)}).ok() && !fails &&
                    transaction.Commit({InsertTag(id)}).ok();
      } else {
        // The broken key is found only after the envelope has been stored.
        v1::ExecuteRequest request = Emitting({id}, Request(InsertTag(id)));
        if (fails) *request.add_statements() = Sql("INSERT INTO orphan VALUES (-1)");
        committed = survivor.Execute(request).ok();
      }
      EXPECT_FALSE(committed && fails);
      const absl::MutexLock lock(mutex);
      if (committed) acknowledged.push_back(id);
      ++done;
    }
  };
  std::vector<std::jthread> writers(kWriters);
  for (int i = 0; i < kWriters; ++i) writers[i] = std::jthread(write, i);
  std::mt19937 random(kSeed);
  for (int next_kill = 0; (next_kill += 1 + random() % 300) < kWriters * kRounds;) {
    const auto reached = [&] { return done >= next_kill; };
    mutex.LockWhen(absl::Condition(&reached));
    mutex.unlock();
    daemon.Kill();
    Restart();
  }
  writers.clear();
  EXPECT_OK(client().Execute(Emitting({"end"}, Request(InsertTag("end")))));
  subscriber.join();

  EXPECT_EQ(seen, Tags());
  EXPECT_GT(acknowledged.size(), kWriters * kRounds / 2);
  const std::set delivered(seen.begin(), seen.end());
  for (const std::string& id : acknowledged) EXPECT_TRUE(delivered.contains(id)) << id;
}

}  // namespace
}  // namespace inkwell::test
