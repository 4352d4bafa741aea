// What waits for a sync that the writer has left to another thread. The tests hold that sync.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <cerrno>
#include <list>

#include "tests/faults/caller.h"
#include "tests/faults/machine.h"
#include "tests/support/temp_directory.h"

namespace inkwell::test {
namespace {

using storage::Connection;
using storage::Engine;
using storage::Session;
using Side = Engine::Side;

// A result stream of two pages, or a read that rolls back at once.
class PagedRead final : public Session::Owner {
 public:
  PagedRead(Engine& engine, Session::Then after_first)
      : after_first_(after_first), session_(engine.Begin(Side::kRead, *this, {})) {}

  absl::Notification has_read;
  absl::Notification ended;
  absl::Status ending;
  size_t first_page_at = 0;

 private:
  absl::StatusOr<Session::Then> RunStep(Connection& connection) override {
    if (has_read.HasBeenNotified()) return Session::Then::kCommit;
    EXPECT_EQ(connection.QueryText("SELECT n FROM busy"), absl::StatusOr<std::string>("3"));
    has_read.Notify();
    return after_first_;
  }
  void StepDone() override { first_page_at = machine::EventCount(); }
  void SessionEnded(absl::Status status) override {
    ending = std::move(status);
    ended.Notify();
  }

  const Session::Then after_first_;
  std::unique_ptr<Session> session_;
};

class SharedSyncTest : public testing::Test {
 protected:
  void SetUp() override {
    spdlog::set_level(spdlog::level::off);
    machine::Install();
    machine::Record(directory_.path());
    engine_ = *Engine::Open(directory_.File("test.db"), {.readers = 1},
                            {.on_announced_commit = [this] { ++announcements_; }});
    for (const char* sql : {"CREATE TABLE busy AS SELECT 0 n", "CREATE TABLE calm AS SELECT 7 n"}) {
      Caller& caller = Transaction([sql](Connection& writer) { return writer.Run(sql).status(); });
      engine_->Submit(Side::kWrite, &caller);
      ASSERT_EQ(caller.Await().status, absl::OkStatus());
    }
  }
  void TearDown() override {
    machine::HoldSyncs(false);
    engine_.reset();
    machine::Heal();
  }

  Caller& Transaction(std::function<absl::Status(Connection&)> work) {
    const auto run = [work = std::move(work)](Engine&, Connection& on) { return work(on); };
    requests_.push_back({.access = Request::Access::kExclusive, .run = run});
    return callers_.emplace_back(*engine_, requests_.back());
  }

  // Leaves one commit in a sync that has begun. Behind it are two more, and a refusal that rests on
  // them.
  void CommitThreeAndHold() {
    const auto increment = [](Connection& writer) {
      writer.AnnounceCommit();
      return writer.Run("UPDATE busy SET n = n + 1").status();
    };
    first_ = &Transaction(increment);
    second_ = &Transaction([increment](Connection& writer) {
      machine::AwaitHeldSync();
      return increment(writer);
    });
    third_ = &Transaction(increment);
    refused_ = &Transaction([](Connection& writer) {
      return storage::kExpectationFailed("n is ", *writer.QueryText("SELECT n FROM busy"));
    });
    Caller& last = Transaction([this](Connection&) {
      writer_is_done_.Notify();
      return absl::CancelledError();
    });
    machine::HoldSyncs(true);
    held_from_ = machine::EventCount();
    engine_->Write(std::vector<storage::Job*>{first_, second_, third_, refused_, &last});
    writer_is_done_.WaitForNotification();
  }

  // Returns once the one reader has gone on to another job.
  Caller& ReadInPool(const char* sql) {
    Caller& read =
        Transaction([sql](Connection& reader) { return reader.QueryText(sql).status(); });
    const auto went_on = std::make_shared<absl::Notification>();
    Caller& next = Transaction([went_on](Connection&) {
      went_on->Notify();
      return absl::OkStatus();
    });
    engine_->Submit(Side::kRead, &read);
    engine_->Submit(Side::kRead, &next);
    went_on->WaitForNotification();
    return read;
  }

  // The moments after the events of one kind since the hold began.
  std::vector<size_t> MomentsOf(DiskEvent::Kind kind, std::string_view file) const {
    std::vector<size_t> moments;
    for (size_t moment = held_from_; const DiskEvent& event : machine::EventsFrom(held_from_)) {
      ++moment;
      if (event.kind == kind && event.file == file) moments.push_back(moment);
    }
    return moments;
  }

  TempDirectory directory_;
  std::atomic<int> announcements_ = 0;
  std::list<Request> requests_;
  std::list<Caller> callers_;
  absl::Notification writer_is_done_;
  size_t held_from_ = 0;
  Caller* first_ = nullptr;
  Caller* second_ = nullptr;
  Caller* third_ = nullptr;
  Caller* refused_ = nullptr;
  std::unique_ptr<Engine> engine_;
};

TEST_F(SharedSyncTest, AWriteIsAnsweredAndAnnouncedOnlyByASyncThatBeganAfterItsCommit) {
  CommitThreeAndHold();
  EXPECT_FALSE(first_->answered());
  EXPECT_EQ(announcements_, 0);

  machine::EndHeldSync();
  machine::AwaitHeldSync();
  EXPECT_EQ(first_->Await().status, absl::OkStatus());
  EXPECT_FALSE(second_->answered() || third_->answered() || refused_->answered());
  EXPECT_EQ(announcements_, 1);

  machine::EndHeldSync();
  EXPECT_THAT(refused_->Await().status.message(), testing::EndsWith("n is 3"));
  EXPECT_EQ(second_->Await().status, absl::OkStatus());
  EXPECT_EQ(third_->Await().status, absl::OkStatus());
  EXPECT_EQ(announcements_, 3);
  EXPECT_THAT(MomentsOf(DiskEvent::Kind::kSync, "test.db-wal"), testing::SizeIs(2));
}

TEST_F(SharedSyncTest, AReadWaitsOnlyIfItHasMetAnUnsyncedCommit) {
  ReadInPool("SELECT n FROM busy").Await();  // So that the reader has the old page in its cache.
  CommitThreeAndHold();
  EXPECT_TRUE(ReadInPool("SELECT n FROM calm").answered());
  Caller& read = ReadInPool("SELECT n FROM busy");
  machine::EndHeldSync();
  machine::AwaitHeldSync();
  EXPECT_FALSE(read.answered());
  machine::EndHeldSync();
  EXPECT_EQ(read.Await().status, absl::OkStatus());
}

TEST_F(SharedSyncTest, AQuickReaderGivesUpWhatIsNotDurable) {
  const auto quick = *engine_->NewQuickReader(storage::kMiB);
  const auto try_read = [&](const char* sql) -> std::optional<std::string> {
    const storage::QuickReader::Scope snapshot(*quick);
    std::string text;
    const auto outcome = quick->TryRead([&](Connection& reader) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(text, reader.QueryText(sql));
      return absl::OkStatus();
    });
    return outcome ? std::optional(text) : std::nullopt;
  };
  CommitThreeAndHold();
  EXPECT_EQ(try_read("SELECT n FROM calm"), "7");
  EXPECT_EQ(try_read("SELECT n FROM busy"), std::nullopt);
  EXPECT_EQ(try_read("SELECT n FROM busy"), std::nullopt) << "from its cache";
  machine::HoldSyncs(false);
  third_->Await();
  EXPECT_EQ(try_read("SELECT n FROM busy"), "3");
}

TEST_F(SharedSyncTest, AStreamSendsNoPageOfAnUnsyncedCommit) {
  CommitThreeAndHold();
  PagedRead stream(*engine_, Session::Then::kContinueAtOnce);
  stream.has_read.WaitForNotification();
  machine::EndHeldSync();
  machine::EndHeldSync();
  stream.ended.WaitForNotification();
  EXPECT_GE(stream.first_page_at, MomentsOf(DiskEvent::Kind::kSync, "test.db-wal").at(1));
}

TEST_F(SharedSyncTest, AFailedSyncFailsAllThatDependedOnIt) {
  CommitThreeAndHold();
  Caller& read = ReadInPool("SELECT n FROM busy");
  PagedRead rolled_back(*engine_, Session::Then::kRollback);
  rolled_back.has_read.WaitForNotification();
  Caller& checkpoint = callers_.emplace_back(*engine_, requests_.emplace_back(CheckpointRequest()));
  engine_->Submit(Side::kWrite, &checkpoint);
  machine::EndHeldSync();
  machine::AwaitHeldSync();
  machine::Inject({.calls = Fault::kSync, .error = EIO});
  machine::HoldSyncs(false);

  EXPECT_EQ(first_->Await().status, absl::OkStatus());
  for (Caller* write : {second_, third_}) EXPECT_TRUE(kOutcomeUnknown.Is(write->Await().status));
  for (Caller* other : {refused_, &read}) EXPECT_TRUE(storage::kIoError.Is(other->Await().status));
  rolled_back.ended.WaitForNotification();
  EXPECT_TRUE(storage::kIoError.Is(rolled_back.ending));
  EXPECT_FALSE(checkpoint.Await().status.ok());
  Caller& later = Transaction([](Connection&) { return absl::OkStatus(); });
  engine_->Submit(Side::kWrite, &later);
  EXPECT_TRUE(storage::kWriterHalted.Is(later.Await().status));
  EXPECT_TRUE(storage::kIoError.Is(ReadInPool("SELECT n FROM busy").Await().status));

  engine_.reset();
  EXPECT_THAT(MomentsOf(DiskEvent::Kind::kWrite, "test.db"), testing::IsEmpty());
}

}  // namespace
}  // namespace inkwell::test
