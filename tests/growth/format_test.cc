// Files that earlier versions wrote, as the SQL dumps formats/1.sql, 2.sql and so on.
#include <absl/strings/strip.h>
#include <google/protobuf/util/message_differencer.h>

#include <cstdlib>
#include <set>

#include "tests/growth/recorded_requests.h"
#include "tests/support/outsider.h"

namespace inkwell::test::recorded {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

MATCHER_P(EqualsMessage, expected, "") {
  return google::protobuf::util::MessageDifferencer::Equals(arg, expected);
}

std::string DumpPath(int format) { return absl::StrCat("tests/growth/formats/", format, ".sql"); }

int NewestFormat() {
  int format = 1;
  while (std::filesystem::exists(DumpPath(format + 1))) ++format;
  return format;
}

// The names of our own that follow CREATE TABLE anywhere in the program, so that a feature counts
// even if no test here uses it. A table that is dropped before the commit is written with `main.`.
std::set<std::string> TablesInProgram(const std::string& program) {
  constexpr std::string_view kCreate = "CREATE TABLE ";
  std::set<std::string> tables;
  for (size_t at = 0; (at = program.find(kCreate, at)) != std::string::npos;) {
    at += kCreate.size();
    std::string_view rest = std::string_view(program).substr(at, 100);
    absl::ConsumePrefix(&rest, "IF NOT EXISTS ");
    absl::ConsumePrefix(&rest, "\"");
    if (!rest.starts_with("__inkwell_") && !rest.starts_with("__cohesive_")) continue;
    tables.emplace(rest.substr(0, rest.find_first_of("\" (")));
  }
  return tables;
}

TEST(NewestFormatTest, HasEveryTableAndMigrationOfTheDaemon) {
  Daemon daemon;
  ASSERT_OK(daemon.Start());
  Client client({.address = daemon.address()});
  ASSERT_OK(UseEveryFeature(client));
  ASSERT_OK(daemon.Restart());  // For the planner's statistics.
  ASSERT_OK(client.Checkpoint());
  if (const char* path = std::getenv("INKWELL_KEEP_DATABASE"))
    WriteFile(path, ReadFile(daemon.database()));

  SCOPED_TRACE("a new stored format needs a new dump; see docs/internals/development.md");
  Outsider written(daemon.database());
  Outsider dumped(":memory:");
  ASSERT_OK(dumped.Run(ReadFile(DumpPath(NewestFormat()))));
  for (const char* sql :
       {"SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY name",
        "SELECT * FROM __cohesive_schema_migrations_v1 ORDER BY 1, 2"}) {
    EXPECT_EQ(written.Rows(sql), dumped.Rows(sql));
  }
  const std::set<std::string> tables = TablesInProgram(ReadFile(kDaemonProgram));
  EXPECT_THAT(
      dumped.Rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '__*'"),
      testing::UnorderedElementsAreArray(tables));
  for (const std::string& table : tables) {
    EXPECT_THAT(dumped.Rows("SELECT 1 FROM " + table), testing::Not(IsEmpty())) << table;
  }
}

class FormatTest : public DaemonTest, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    {
      Outsider file(daemon.database());
      ASSERT_OK(file.Run(ReadFile(DumpPath(GetParam()))));
      // Keys expire by the clock, so it must seem that the file was written a minute ago.
      file.Rows(
          "UPDATE __inkwell_idempotency SET stored_at_ms = stored_at_ms + (unixepoch() - 60) * "
          "1000 "
          "- (SELECT max(stored_at_ms) FROM __inkwell_idempotency)");
      if (GetParam() > 1)
        file.Rows(
            "UPDATE __inkwell_outbox SET committed_at_ms = 1; UPDATE __inkwell_outbox_emissions "
            "SET committed_at_ms = 1");
      epoch = file.Rows("SELECT epoch FROM __inkwell_outbox_epoch").at(0);
    }
    Restart();
  }

  void TearDown() override {
    if (!HasFatalFailure()) {
      EXPECT_THAT(client().Check().value().findings(), IsEmpty());
    }
    DaemonTest::TearDown();
  }

  std::string epoch;
};

INSTANTIATE_TEST_SUITE_P(, FormatTest, testing::Range(1, NewestFormat() + 1),
                         testing::PrintToStringParamName());

TEST_P(FormatTest, MigrationsGoOnFromTheirHistory) {
  for (auto plan : {MarketPlan(), LegacyPlan<v1::ApplyMigrationsRequest>()}) {
    EXPECT_THAT(client().ApplyMigrations(plan).value().applied(), IsEmpty());
    *plan.add_migrations() = MigrationOf(
        plan.migrations_size() + 1, {absl::StrCat("CREATE TABLE more_", plan.module(), " (a)")});
    EXPECT_EQ(client().ApplyMigrations(plan).value().applied_size(), 1);
    plan.mutable_migrations(0)->mutable_statements(0)->append(" ");
    EXPECT_THAT(client().ApplyMigrations(plan),
                Fails(Code::kFailedPrecondition, "CHANGED_MIGRATION"));
  }
  EXPECT_THAT(Try("DELETE FROM price"), FailsSaying(Code::kFailedPrecondition, "prices are kept"));
}

TEST_P(FormatTest, TemplatesKeepTheirConstantsAndContracts) {
  EXPECT_THAT(client().ListTemplates().value().templates(),
              ElementsAre(EqualsMessage(AddPrice()), testing::_));
  EXPECT_OK(client().RegisterTemplate(AddPrice()));
  const v1::Row added = MustExecute(KeyedPrice("p3", "100.25").statements(0)).rows(0);
  EXPECT_EQ(added.values(1).text(), "ACME");
  EXPECT_EQ(added.values(2).decimal(), "100.25");
  EXPECT_THAT(client().Execute(FromTemplate("add_price", Named("close", 1.5),
                                            Named("at", InstantValue(kInstant)))),
              Fails(Code::kInvalidArgument));
  EXPECT_EQ(MustExecute(FromTemplate("dear", DecimalValue("10"))).rows_size(), 2);
}

TEST_P(FormatTest, IdempotencyKeysReplay) {
  const auto again = client().Execute(KeyedPrice("p2", "10.50"));
  ASSERT_OK(again);
  EXPECT_TRUE(again->replayed());
  EXPECT_EQ(again->results(0).rows(0).values(0).integer(), 2);
  EXPECT_THAT(client().Execute(KeyedPrice("p2", "11")), Fails(Code::kAlreadyExists));
  EXPECT_THAT(client().BeginWrite({.idempotency_key = "t1"}).Begin(),
              Fails(Code::kAlreadyExists, "ALREADY_COMMITTED"));
  EXPECT_FALSE(client().Execute(KeyedPrice("p3", "11")).value().replayed());
  EXPECT_THAT(Rows("SELECT close FROM price ORDER BY id"), ElementsAre("9.50", "10.50", "11"));
}

TEST_P(FormatTest, CommitsReplayAndTheirTokensHold) {
  const v1::CommitResponse first = client().Commit(FirstCommit()).value();
  EXPECT_EQ(first.disposition(), v1::DISPOSITION_REPLAYED);
  EXPECT_EQ(first.receipt().result().scalar().text(), "booked");
  EXPECT_EQ(client().Commit(SecondCommit(first.receipt().fingerprint())).value().disposition(),
            v1::DISPOSITION_REPLAYED);
  const v1::Receipt second = client().Reconcile(ReceiptAddress("second")).value().receipt();
  EXPECT_EQ(second.result().json(), "2");

  const auto item = [&](const char* id) { return client().GetItem(ItemAddress(id))->value(); };
  EXPECT_EQ(item("text").value().scalar().text(), "vu");
  EXPECT_EQ(item("json").value().json(), R"({"a":[1,true,null]})");
  EXPECT_THAT(item("portable").value().portable_json(), testing::HasSubstr(R"("$value":"open")"));
  const v1::CommitRequest third =
      CommitOf(ReceiptAddress("third"),
               {Replace(ItemAddress("text"), TextDocument("next"), second.fingerprint()),
                Replace(ItemAddress("json"), JsonDocument("[]"), first.receipt().fingerprint())},
               TextDocument("done"));
  EXPECT_EQ(client().Commit(third).value().disposition(), v1::DISPOSITION_COMMITTED);
}

TEST_P(FormatTest, EntitiesKeepEveryScalarAndTheirWritesReplay) {
  std::set<int> kinds;
  for (const SampleField& field : EveryScalar()) kinds.insert(field.contract.kind());
  ASSERT_EQ(kinds.size(), v1::ScalarKind_MAX);

  v1::Entity stored = client().GetEntity(EntityAt("sample", "s1")).value().value();
  const std::string token = stored.token();
  stored.clear_token();
  EXPECT_THAT(stored, EqualsMessage(SampleEntity()));
  EXPECT_OK(client().RegisterEntity(SampleType()));
  const v1::UpsertEntitiesResponse again = client().UpsertEntities(SampleWrite()).value();
  EXPECT_TRUE(again.replayed());
  EXPECT_EQ(again.entities(0).token(), token);
  EXPECT_OK(client().UpsertEntity("sample", IfToken(stored, token)));
  EXPECT_THAT(client().UpsertEntity("sample", IfToken(stored, token)), Fails(Code::kAborted));
}

TEST_P(FormatTest, TransitionsReplayAndGoOn) {
  const v1::CommitTransitionRequest opening = Opening("deal", "d1");
  const auto opened = client().CommitTransition(opening).value();
  EXPECT_EQ(opened.disposition(), v1::TRANSITION_DISPOSITION_REPLAYED);
  EXPECT_THAT(client().FindCreation("deal", opening.operation()).value().receipt(),
              EqualsMessage(opened.receipt()));
  const auto amendment = Amendment("amend", opened.receipt().entity().token());
  const auto amended = client().CommitTransition(amendment).value();
  EXPECT_EQ(amended.disposition(), v1::TRANSITION_DISPOSITION_REPLAYED);
  EXPECT_THAT(amended.receipt().commit(), EqualsMessage(amendment));
  const auto next = Amendment("amend again", amended.receipt().entity().token());
  EXPECT_EQ(client().CommitTransition(next).value().disposition(),
            v1::TRANSITION_DISPOSITION_COMMITTED);
}

TEST_P(FormatTest, TheOutboxKeepsItsEntriesCursorsAndPrunedPoint) {
  const auto deliveries = [&](const v1::SubscribeRequest& request) {
    v1::SubscribeResponse page;
    EXPECT_TRUE(client().Subscribe(request)->Read(page));
    Lines lines;
    for (const v1::OutboxEntry& entry : page.entries()) {
      for (const v1::Envelope& each : entry.envelopes()) {
        lines.push_back(absl::StrCat(entry.sequence(), "|", each.emission_id(), "|", each.type(),
                                     "|", each.payload()));
      }
    }
    return lines;
  };
  const std::string made = absl::StrCat("4|s1/a|made|", kBytes);
  EXPECT_THAT(deliveries(AsConsumer("slow")),
              ElementsAre("2|p2|price.added|10.50", "3|t1|noted|note", made, "4|s1/b|told|"));
  EXPECT_THAT(deliveries(AsConsumer("quick")), ElementsAre(made, "4|s1/b|told|"));
  EXPECT_EQ(ToError(client().ReadOutbox(EntriesAfter(0)).status()).reason(), "CURSOR_PRUNED");
  EXPECT_THAT(client().BeginWrite().Emit({EnvelopeOf("p1", "again", "")}),
              Fails(Code::kAlreadyExists));

  ASSERT_OK(client().Execute(KeyedPrice("p3", "11")));
  EXPECT_THAT(deliveries(AfterCursor(4, epoch)), ElementsAre("5|p3|price.added|11"));
  ASSERT_OK(client().Acknowledge(CursorAt("slow", 5)));
  EXPECT_EQ(client().PruneOutbox().value().pruned_through(), 3);
}

TEST_P(FormatTest, OutboxEntriesWithoutATimeAreAsOldAsTheUpgrade) {
  const auto time_of_last =
      client().ReadOutbox(EntriesAfter(3)).value().entries(0).committed_at_ms();
  EXPECT_EQ(time_of_last == 0, GetParam() == 1);
  v1::PruneOutboxRequest request;
  for (const char* consumer : {"slow", "quick"}) ASSERT_OK(client().DeleteConsumer(consumer));
  if (GetParam() == 1) {
    request.set_older_than_ms(3'600'000);
    EXPECT_EQ(client().PruneOutbox(request).value().pruned_through(), 1);
    EXPECT_THAT(Rows("SELECT count(*) FROM __inkwell_outbox_emissions"), ElementsAre("5"));
  }
  request.set_older_than_ms(0);
  EXPECT_EQ(client().PruneOutbox(request).value().pruned_through(), 4);
  EXPECT_THAT(Rows("SELECT id FROM __inkwell_outbox_emissions"), IsEmpty());
}

}  // namespace
}  // namespace inkwell::test::recorded
