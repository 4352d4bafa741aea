// Rounds of every RPC, after which the daemon must hold no more than it did early on.
#include <absl/synchronization/blocking_counter.h>
#include <absl/time/clock.h>
#include <grpcpp/support/sync_stream.h>

#include <random>
#include <span>

#include "grpc/health/v1/health.pb.h"
#include "tests/growth/figures.h"
#include "tests/growth/workload.h"
#include "tests/support/metrics_page.h"
#include "tests/support/outsider.h"
#include "tests/support/process_usage.h"
#include "tests/support/raw_calls.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

// The samples are cut into this many windows. The first is the warm-up.
constexpr size_t kWindows = 5;

class SoakTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Restart({"--metrics-address", "127.0.0.1:0", "--idempotency-key-lifetime", "30s"});
    ASSERT_OK(client().RegisterEntity(DealType("deal", "desk")));
    Must(
        "CREATE TABLE deal__receipts (sequence INTEGER PRIMARY KEY, id, kind, content, hash, "
        "format)");
    // More than a stream's window takes at once, so that a stream can be dropped half read.
    Must("CREATE TABLE page (body BLOB)");
    Must(Counting("INSERT INTO page SELECT zeroblob(20000) FROM n", 100));
  }

  // Through the client that lasts, or one that comes and goes, with Pipeline or without.
  void Round() {
    key_ = absl::StrCat("key-", ++rounds);
    Client visitor({.address = daemon.address(), .use_pipeline = random_() % 2 == 0});
    for (const auto part : {&SoakTest::RunSql, &SoakTest::RunTransactions, &SoakTest::RunReceipts,
                            &SoakTest::RunEntities, &SoakTest::RunOutbox, &SoakTest::RunDefinitions,
                            &SoakTest::RunFailures, &SoakTest::RunProbes, &SoakTest::RunCancel}) {
      ASSERT_NO_FATAL_FAILURE((this->*part)(random_() % 2 == 0 ? visitor : client()));
    }
    AbandonCalls(visitor);
  }

  void Maintain() {
    ASSERT_OK(client().ApplyMigrations(PlanOf(key_, {MigrationOf(1, {"CREATE TABLE passing (a)"}),
                                                     MigrationOf(2, {"DROP TABLE passing"})})));
    ASSERT_OK(client().BaselineMigrations(PlanOf<v1::BaselineMigrationsRequest>(
        "pages", {MigrationOf(1, {"CREATE TABLE page (body BLOB)"})})));
    v1::BackupResponse part;
    ASSERT_TRUE(client().Backup()->Read(part));
    const auto backup = client().Backup();
    while (backup->Read(part)) {
    }
    ASSERT_OK(backup->status());
    const auto checked = client().Check();
    ASSERT_OK(checked);
    EXPECT_THAT(checked->findings(), testing::IsEmpty());
    // What is kept for ever would slowly fill the page caches, and hide a small leak behind that.
    Outsider(daemon.database())
        .Rows(
            "DELETE FROM __inkwell_creations; DELETE FROM __inkwell_transitions;"
            "DELETE FROM __cohesive_storage_commits_v1; DELETE FROM __inkwell_outbox_emissions");
    ASSERT_OK(client().ListTables());
    ASSERT_OK(client().Vacuum());
    ASSERT_OK(client().RecordBackup());
    ASSERT_OK(client().Checkpoint());
  }

  int64_t rounds = 0;

 private:
  // Long texts fill the caches of statements, templates and relations during the warm-up, so that
  // what grows after it is a leak. The quick form is too short for that, and has more slack.
  std::string NewText() {
    return absl::StrCat(key_, "/", random_(), std::string(random_() % QuickOrLong(1, 24'000), '.'));
  }
  v1::Statement NewSql() {
    return Sql(absl::StrCat("SELECT count(*) FROM item WHERE tag <> '", NewText(), "'"));
  }

  void RunSql(Client& caller) {
    ASSERT_OK(caller.Execute(KeyedInsert(key_)));
    ASSERT_OK(caller.Execute(KeyedInsert(key_)));
    constexpr int kAtOnce = 8;
    absl::BlockingCounter answered(kAtOnce);
    for (int i = 0; i < kAtOnce; ++i) {
      const v1::Statement write = Sql(absl::StrCat("UPDATE item SET body = randomblob(",
                                                   random_() % 9000, ") /*", NewText(), "*/"));
      caller.Execute(Request(i % 2 == 0 ? write : NewSql()), [&](const auto& response) {
        EXPECT_OK(response);
        answered.DecrementCount();
      });
    }
    answered.Wait();
    ASSERT_OK(caller.Describe(NewSql()));
    RowStream rows = caller.Query(NewSql());
    ASSERT_EQ(std::ranges::distance(rows.begin(), rows.end()), 1) << rows.status();
  }

  void RunTransactions(Client& caller) {
    Transaction write = caller.BeginWrite({.idempotency_key = key_ + "-transaction"});
    ASSERT_OK(write.Savepoint(key_));
    ASSERT_THAT(write.TryExecute(InsertTag(key_)), Fails(Code::kAlreadyExists));
    ASSERT_OK(write.RollbackTo(key_));
    ASSERT_OK(write.Commit({Sql("DELETE FROM item")}));
    Transaction read = caller.BeginRead();
    ASSERT_OK(read.Execute(NewSql()));
    ASSERT_OK(read.Commit());
  }

  void RunReceipts(Client& caller) {
    ASSERT_OK(caller.Commit(Booking(key_)));
    ASSERT_OK(caller.Commit(Booking(key_)));
    ASSERT_OK(caller.Reconcile(ReceiptAddress(key_)));
    ASSERT_OK(caller.GetItem(ItemAddress(key_)));
    const v1::CommitTransitionRequest opening = Opening("deal", key_);
    ASSERT_OK(caller.CommitTransition(opening));
    ASSERT_OK(caller.FindTransition("deal", opening.operation()));
    ASSERT_OK(caller.FindCreation("deal", opening.operation()));
  }

  void RunEntities(Client& caller) {
    ASSERT_OK(caller.UpsertEntity("deal", AnnouncedDeal(key_)));
    ASSERT_OK(caller.GetEntity(EntityAt("deal", key_)));
    ASSERT_OK(caller.ListEntities(EntitiesIn("deal", "desk-0")));
    const v1::RelationQuery query = rel::Query(rel::Filter(
        rel::Entities("d", "deal"), rel::Ne(rel::Field("id"), rel::Constant(NewText()))));
    ASSERT_OK(caller.CompileRelation(query));
    RelationRows rows = caller.RunRelation(rel::RunRequest(query));
    ASSERT_EQ(std::ranges::distance(rows.begin(), rows.end()), 1) << rows.status();
    ASSERT_OK(caller.DeleteEntity(DeletionOf("deal", key_, "desk-0")));
  }

  void RunOutbox(Client& caller) {
    if (!lasting_subscription_) lasting_subscription_ = client().Subscribe({});
    v1::SubscribeResponse page;
    ASSERT_TRUE(lasting_subscription_->Read(page)) << lasting_subscription_->status();
    ASSERT_TRUE(caller.Subscribe(AsConsumer(key_))->Read(page));
    ASSERT_OK(caller.ReadOutbox(EntriesAfter(page.cursor() - 1)));
    ASSERT_OK(caller.Acknowledge(Acknowledgment(key_, page)));
    ASSERT_OK(caller.ListConsumers());
    ASSERT_OK(caller.PruneOutbox());
    ASSERT_OK(caller.DeleteConsumer(key_));
    v1::ReadDotnetOutboxRequest dotnet;
    dotnet.set_table("deal");
    ASSERT_OK(caller.ReadDotnetOutbox(dotnet));
  }

  void RunDefinitions(Client& caller) {
    v1::Template definition;
    definition.set_name(key_);
    definition.set_sql(NewSql().sql());
    ASSERT_OK(caller.RegisterTemplate(definition));
    ASSERT_OK(caller.Execute(FromTemplate(key_)));
    ASSERT_OK(caller.ListTemplates());
    ASSERT_OK(caller.DeleteTemplate(key_));
    ASSERT_OK(caller.RegisterEntity(DealType("deal", "desk")));
    ASSERT_OK(caller.ListEntityTypes());
    ASSERT_OK(caller.ListMigrations());
  }

  void RunFailures(Client& caller) {
    EXPECT_THAT(caller.Execute(Sql("SELEKT " + key_)), Fails(Code::kInvalidArgument));
    EXPECT_THAT(caller.Execute(Sql("DROP TABLE __inkwell_outbox")), Fails(Code::kPermissionDenied));
    EXPECT_THAT(caller.Execute(FromTemplate(key_)), Fails(Code::kNotFound));
    EXPECT_THAT(caller.Execute(Request(InsertTag(key_),
                                       Sql("INSERT OR ROLLBACK INTO item(tag) VALUES (?1)", key_))),
                Fails(Code::kAlreadyExists));
    EXPECT_THAT(caller.UpsertEntity("deal", IfToken(Deal(key_), "stale")), Fails(Code::kAborted));
    for (const char* endless :
         {"SELECT max(x) FROM n", "INSERT INTO item(id) SELECT max(x) FROM n"}) {
      EXPECT_THAT(caller.Execute(Sql(Counting(endless)), {.timeout = absl::Milliseconds(3)}),
                  testing::AnyOf(Fails(Code::kDeadlineExceeded), Fails(kOutcomeUnknown.code)));
    }
  }

  void RunProbes(Client& caller) {
    ASSERT_OK(caller.GetStatus());
    ASSERT_OK(caller.ListStatements());
    EXPECT_THAT(ScrapeMetrics(daemon).at(0), testing::HasSubstr("200"));
    const auto channel = Connect(daemon);
    for (const char* path : {"/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"}) {
      using grpc::health::v1::HealthCheckResponse;
      using grpc::internal::RpcMethod;
      grpc::ClientContext context;
      const std::unique_ptr<grpc::ClientReader<HealthCheckResponse>> reader(
          grpc::internal::ClientReaderFactory<HealthCheckResponse>::Create(
              channel.get(), RpcMethod(path, RpcMethod::SERVER_STREAMING), &context,
              grpc::health::v1::HealthCheckRequest()));
      HealthCheckResponse health;
      EXPECT_TRUE(reader->Read(&health));
      EXPECT_EQ(health.status(), HealthCheckResponse::SERVING);
      context.TryCancel();
    }
  }

  void RunCancel(Client& caller) {
    Transaction doomed = caller.BeginWrite();
    ASSERT_OK(doomed.Execute(InsertTag(key_ + "-cancelled")));
    const auto list = caller.ListActivity();
    ASSERT_OK(list);
    const auto holder = std::ranges::find_if(list->activities(), &v1::Activity::holds_writer);
    ASSERT_NE(holder, list->activities().end());
    ASSERT_OK(caller.CancelActivity(holder->id()));
    EXPECT_THAT(doomed.Execute(NewSql()), Fails(Code::kCancelled, "CANCELLED_BY_OPERATOR"));
  }

  // Each is dropped while the daemon still works on it.
  void AbandonCalls(Client& caller) {
    ASSERT_NE(caller.Query(Sql("SELECT body FROM page")).Next(), nullptr);
    Transaction read = caller.BeginRead();
    ASSERT_OK(read.Execute(NewSql()));
    Transaction write = caller.BeginWrite();
    ASSERT_OK(write.Execute(InsertTag(key_ + "-abandoned")));
    RawPipeline pipeline(daemon);
    pipeline.Send(ExecuteCall(Sql("UPDATE item SET body = NULL")));
    pipeline.Send(ExecuteCall(Sql(Counting("SELECT max(x) FROM n"))));
    pipeline.AwaitArrival();
  }

  std::mt19937 random_{TrialSeed()};
  std::string key_;
  Subscription lasting_subscription_;
};

struct Gauge {
  std::string_view name;
  std::function<int64_t()> read;
  int64_t slack;  // Pools and allocators have their ups and downs.
  std::vector<int64_t> samples;

  int64_t MedianOfWindow(size_t window) const {
    const size_t length = samples.size() / kWindows;
    const auto part = std::span(samples).subspan(window * length, length);
    return Median(std::vector(part.begin(), part.end()));
  }
};

TEST_F(SoakTest, NothingPilesUpInTheDaemon) {
  const int rounds_per_cycle = QuickOrLong(6, 200);
  const absl::Duration pace = QuickOrLong(absl::ZeroDuration(), absl::Milliseconds(150));
  const absl::Time end = absl::Now() + QuickOrLong(absl::ZeroDuration(), absl::Minutes(20));
  const auto wal_bytes = [&] {
    return static_cast<int64_t>(std::filesystem::file_size(daemon.database() + "-wal"));
  };
  std::vector<Gauge> gauges = {{"descriptors", [&] { return Descriptors(daemon); }, 10},
                               {"threads", [&] { return Threads(daemon); }, 6},
                               {"WAL bytes", wal_bytes, 2 * kMiB}};
  if (MemoryIsMeasurable()) {
    gauges.push_back(
        {"resident bytes", [&] { return ResidentBytes(daemon); }, QuickOrLong(16, 4) * kMiB});
  }

  for (size_t cycle = 0; cycle < kWindows || absl::Now() < end; ++cycle) {
    for (int i = 0; i < rounds_per_cycle; ++i) {
      const absl::Time next = absl::Now() + pace;
      Round();
      ASSERT_FALSE(HasFailure()) << "in round " << rounds;
      absl::SleepFor(next - absl::Now());
      for (Gauge& gauge : gauges) gauge.samples.push_back(gauge.read());
    }
    ASSERT_NO_FATAL_FAILURE(Maintain());
  }

  ReportCount("soak rounds", rounds);
  for (const Gauge& gauge : gauges) {
    std::string medians;
    for (size_t i = 0; i < kWindows; ++i) absl::StrAppend(&medians, " ", gauge.MedianOfWindow(i));
    ReportCount(absl::StrCat(gauge.name, ", median of each window"), medians);
    EXPECT_LE(gauge.MedianOfWindow(kWindows - 1), gauge.MedianOfWindow(1) + gauge.slack)
        << gauge.name;
  }
}

}  // namespace
}  // namespace inkwell::test
