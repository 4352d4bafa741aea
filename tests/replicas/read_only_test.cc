#include <atomic>
#include <fstream>

#include "tests/replicas/replica_fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr char kSwitched[] = "switched to a new copy";
constexpr char kVersion[] = "SELECT tag FROM item WHERE id = 1";

// The daemon serves a copy in WAL mode whose first item has the tag "0".
class ReadOnlyTest : public ReplicaTest {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(ReplicaTest::SetUp());
    Must("INSERT INTO item(tag, body) VALUES ('0', NULL), ('large', zeroblob(100000))");
    ASSERT_NO_FATAL_FAILURE(RestartReadOnly());
    original_ = ReadFile(daemon.database());
  }

  std::string MakeCopy(int version, const std::string& journal_mode = "wal") {
    std::string path = elsewhere.File(absl::StrCat(version, ".db"));
    WriteFile(path, original_);
    Outsider(path).Rows(absl::StrCat("PRAGMA synchronous = 0; PRAGMA journal_mode = ", journal_mode,
                                     "; UPDATE item SET tag = ", version, " WHERE id = 1"));
    return path;
  }

  // A read transaction always runs in the pool.
  static Lines VersionIn(Transaction& transaction) {
    const auto result = transaction.Execute(Sql(kVersion));
    EXPECT_OK(result);
    return result.ok() ? ToLines(*result) : Lines{"-1"};
  }
  Lines VersionInPool() {
    Transaction transaction = client().BeginRead();
    return VersionIn(transaction);
  }

  Outcome ServeReadOnly(const std::string& path) {
    return RunCommand({{kDaemonProgram, "--read-only", "--database", path, "--listen",
                        "unix:" + elsewhere.File("sock")}});
  }

  std::string Health() {
    return RunCommand({{"grpcurl", "-plaintext", daemon.address(), "grpc.health.v1.Health/Check"}})
        .out;
  }

  std::string original_;
};

TEST_F(ReadOnlyTest, WritesAreRefusedAndNoFileIsTouched) {
  const auto refused = Fails(Code::kFailedPrecondition, "READ_ONLY_DAEMON");
  EXPECT_THAT(client().Execute(InsertTag("a")), refused);
  EXPECT_THAT(Try("CREATE TABLE other(x)"), refused);
  EXPECT_THAT(client().BeginWrite().Begin(), refused);
  v1::SubscribeRequest named;
  named.set_consumer("mailer");
  const Subscription subscription = client().Subscribe(named);
  v1::SubscribeResponse page;
  EXPECT_FALSE(subscription->Read(page));
  EXPECT_THAT(subscription->status(), refused);

  EXPECT_THAT(Try("SELECT * FROM absent").status().message(), HasSubstr("no such table"));
  EXPECT_EQ(Rows(kVersion), Lines{"0"});
  EXPECT_EQ(VersionInPool(), Lines{"0"});
  EXPECT_THAT(daemon.directory().List(),
              testing::Each(testing::Not(testing::StartsWith("test.db-"))));
  EXPECT_TRUE(ReadFile(daemon.database()) == original_);
}

TEST_F(ReadOnlyTest, OnlyAnExistingFileThatNobodyWritesIsServed) {
  EXPECT_THAT(ServeReadOnly(elsewhere.File("absent")).err, HasSubstr("No such file"));
  EXPECT_FALSE(fs::exists(elsewhere.File("absent")));

  const std::string open = MakeCopy(1);
  Outsider writer(open);
  writer.Rows("DELETE FROM item");
  EXPECT_THAT(ServeReadOnly(open).err, HasSubstr("-wal is not empty"));

  Restart();
  const Outcome held = ServeReadOnly(daemon.database());
  EXPECT_EQ(held.exit_code, 1);
  EXPECT_THAT(held.err, HasSubstr("another daemon"));
}

TEST_F(ReadOnlyTest, AnyNameInAReadOnlyDirectoryIsServed) {
  const fs::path directory = elsewhere.path() / "a b?c#d%41";
  fs::create_directory(directory);
  fs::rename(MakeCopy(1), directory / "db");
  fs::permissions(directory / "db", fs::perms::owner_read);
  fs::permissions(directory, fs::perms::owner_read | fs::perms::owner_exec);
  fs::create_symlink(directory / "db", elsewhere.File("link"));
  Publish(elsewhere.File("link"));
  EXPECT_OK(AwaitLog(kSwitched));
  EXPECT_EQ(Rows(kVersion), Lines{"1"});
  EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
  fs::permissions(directory, fs::perms::owner_all);
}

TEST_F(ReadOnlyTest, SwitchingDropsNoCallAndNeverGoesBack) {
  std::atomic<int> newest_seen = 0;
  std::vector<std::jthread> readers;
  for (const bool pool : {false, true, false, true}) {
    readers.emplace_back([&, pool](const std::stop_token& stop) {
      while (!stop.stop_requested() && !HasFailure()) {
        int before = newest_seen;
        const Lines version = pool ? VersionInPool() : Rows(kVersion);
        ASSERT_EQ(version.size(), 1);
        const int seen = std::stoi(version[0]);
        EXPECT_GE(seen, before);
        newest_seen.compare_exchange_strong(before, seen);
      }
    });
  }
  for (int version = 1; version <= 20; ++version) {
    Publish(MakeCopy(version, version % 2 == 0 ? "wal" : "delete"));
    ASSERT_TRUE(Eventually([&] { return newest_seen == version || HasFailure(); }));
  }
}

TEST_F(ReadOnlyTest, ATransactionEndsOnTheOldFileWhichIsThenClosed) {
  Transaction transaction = client().BeginRead();
  ASSERT_OK(transaction.Begin());
  EXPECT_EQ(VersionInPool(), Lines{"0"});  // Leaves an idle reader.
  Publish(MakeCopy(1));
  ASSERT_OK(AwaitLog(kSwitched));
  EXPECT_EQ(VersionIn(transaction), Lines{"0"});
  ASSERT_OK(transaction.Commit());
  ASSERT_OK(AwaitLog("closed a replaced copy; 0 still in use"));
  EXPECT_EQ(Rows(kVersion), Lines{"1"});
}

TEST_F(ReadOnlyTest, ABadReplacementLeavesTheOldFileInService) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "no SQLite header"}, {original_.substr(0, original_.size() / 2), "malformed"}};
  std::vector<Transaction> open;  // So that each round needs a new connection.
  for (const auto& [bytes, complaint] : cases) {
    WriteFile(elsewhere.File("bad"), bytes);
    Publish(elsewhere.File("bad"));
    ASSERT_OK(AwaitLog(complaint));
    EXPECT_EQ(Rows(kVersion), Lines{"0"});
    EXPECT_EQ(VersionIn(open.emplace_back(client().BeginRead())), Lines{"0"});
  }
  Publish(MakeCopy(1));
  ASSERT_OK(AwaitLog(kSwitched));
  EXPECT_EQ(VersionInPool(), Lines{"1"});
}

TEST_F(ReadOnlyTest, AFileChangedInPlaceIsNotServedUntilItIsReplaced) {
  const auto stopped = FailsSaying(Code::kUnavailable, "changed in place");
  Transaction transaction = client().BeginRead();
  ASSERT_OK(transaction.Begin());
  const std::string next = MakeCopy(2);
  std::fstream(daemon.database()) << ReadFile(MakeCopy(1));
  EXPECT_THAT(transaction.Execute(Sql(kVersion)), stopped);  // Without waiting for a refresh.
  daemon.process().Signal(SIGHUP);
  ASSERT_OK(AwaitLog("stopped serving"));  // The failed read has logged the cause already.
  EXPECT_THAT(Try("SELECT 1"), stopped);
  EXPECT_THAT(Health(), HasSubstr("NOT_SERVING"));

  Publish(next);
  ASSERT_OK(AwaitLog(kSwitched));
  EXPECT_EQ(Rows(kVersion), Lines{"2"});
  EXPECT_THAT(Health(), HasSubstr(R"("SERVING")"));
}

TEST_F(ReadOnlyTest, ASwitchWakesSubscribers) {
  const auto emit = [&](const char* id) {
    Restart();
    v1::ExecuteRequest request;
    *request.add_emit() = EnvelopeOf(id, "event", "");
    EXPECT_OK(client().Execute(request));
    daemon.Stop();
    fs::copy_file(daemon.database(), elsewhere.File(id));
  };
  emit("first");
  emit("second");
  fs::rename(elsewhere.File("first"), daemon.database());
  RestartReadOnly();
  const Subscription subscription = client().Subscribe({});
  v1::SubscribeResponse page;
  ASSERT_TRUE(subscription->Read(page));
  EXPECT_EQ(page.cursor(), 1);
  Publish(elsewhere.File("second"));
  ASSERT_TRUE(subscription->Read(page));
  ASSERT_EQ(page.entries_size(), 1);
  EXPECT_EQ(page.entries(0).envelopes(0).emission_id(), "second");
}

}  // namespace
}  // namespace inkwell::test
