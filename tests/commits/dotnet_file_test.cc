// The bytes of the .NET adapter's commit store, in both directions.
#include <absl/strings/escaping.h>

#include "base/sha256.h"
#include "storage/commits/intent.h"
#include "storage/portable/document.h"
#include "tests/portable/vectors.h"
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

constexpr char kCommitTable[] = R"(CREATE TABLE "__cohesive_storage_commits_v1" (
    "target" TEXT NOT NULL,
    "partition" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "payload" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    PRIMARY KEY ("target", "partition", "id", "kind")
) STRICT;)";
constexpr char kCommitTableFingerprint[] =
    "9e801042b10e7322ae892429cf480e738f4b9e7266e9b91a8c1e7bf04a6aca7b";

std::string InsertCommitRow(std::initializer_list<std::string_view> columns) {
  std::string values;
  for (const std::string_view column : columns) {
    absl::StrAppend(&values, values.empty() ? "" : ",", "CAST(x'", absl::BytesToHexString(column),
                    "' AS TEXT)");
  }
  return absl::StrCat("INSERT INTO __cohesive_storage_commits_v1 VALUES (", values, ")");
}

const std::vector<CommitVector>& CommitVectors() {
  static const std::vector<CommitVector> kVectors = LoadCommitVectors();
  return kVectors;
}

// The vectors are all shorter than the pieces in which an intent is hashed.
TEST(IntentTest, ALargeOneHasTheHashOfItsWholeCanonicalForm) {
  const v1::Document value = TextDocument("value");
  const std::string canonical = storage::EncodeDocument(value).value().canonical;
  std::vector<v1::Write> writes;
  std::string json = absl::StrCat(R"({"formatVersion":1,"queryDependencies":[],)",
                                  R"("receiptAddress":{"id":"r","partition":"p","target":"t"},)",
                                  R"("result":)", canonical, R"(,"writes":[)");
  for (int id = 1000; id < 2000; ++id) {
    writes.push_back(Create(At("t", "p", absl::StrCat(id)), value));
    absl::StrAppend(&json, R"({"address":{"id":")", id, R"(","partition":"p","target":"t"},)",
                    R"("expectedToken":null,"value":)", canonical, id < 1999 ? "}," : "}]}");
  }
  const v1::CommitRequest request = CommitOf(At("t", "p", "r"), std::move(writes), value);
  EXPECT_EQ(storage::Intent::From(request, {}).value().receipt.fingerprint(),
            "storage-commit/v1/sha256/" + Sha256Hex(json));
}

using CommitVectorTest = DaemonTest;

TEST_F(CommitVectorTest, RowsAndFingerprintsAreByteEqual) {
  ASSERT_OK(client().Commit(CommitVectors()[0].request));
  Outsider file(daemon.database());
  EXPECT_EQ(file.Rows("SELECT * FROM __cohesive_schema_migrations_v1"),
            Lines{absl::StrCat("cohesive.storage.commits/v1|1|", kCommitTableFingerprint)});
  ASSERT_EQ(CommitVectors().size(), 24);
  for (const CommitVector& vector : CommitVectors()) {
    SCOPED_TRACE(vector.name);
    const auto intent = storage::Intent::From(vector.request, {});
    ASSERT_OK(intent);
    EXPECT_EQ(intent->receipt.fingerprint(), vector.fingerprint);

    file.Rows("DELETE FROM __cohesive_storage_commits_v1");
    for (const v1::Write& write : vector.request.writes()) {
      if (!write.has_expected_token()) continue;
      const v1::Address& at = write.address();
      file.Rows(InsertCommitRow(
          {at.target(), at.partition(), at.id(), "item", "", write.expected_token()}));
    }
    const auto response = client().Commit(vector.request);
    ASSERT_OK(response);
    if (vector.name.contains("Unsupported")) {
      EXPECT_EQ(response->disposition(), v1::DISPOSITION_UNSUPPORTED);
      continue;
    }
    Lines expected;
    for (const auto& row : vector.rows) {
      expected.push_back(absl::StrCat(row.address.target(), "|", row.address.partition(), "|",
                                      row.address.id(), "|", row.kind, "|", row.payload, "|",
                                      vector.fingerprint));
    }
    EXPECT_THAT(file.Rows("SELECT * FROM __cohesive_storage_commits_v1"),
                testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(client().Commit(vector.request).value().receipt().SerializeAsString(),
              response->receipt().SerializeAsString());
  }
}

TEST(DotnetFileTest, ItsHistoryIsAcceptedItsReceiptsReplayAndItsItemsAdvance) {
  const CommitVector& created = CommitVectors()[0];
  const CommitVector& replaced = CommitVectors()[1];
  constexpr char kTable[] = "CREATE TABLE t (id INTEGER PRIMARY KEY) STRICT;";
  Daemon daemon;
  Outsider dotnet(daemon.database());
  dotnet.Rows(absl::StrCat(R"(
      PRAGMA journal_mode = WAL;
      PRAGMA user_version = 7;
      CREATE TABLE __cohesive_schema_migrations_v1 (
          module TEXT NOT NULL, version INTEGER NOT NULL CHECK (version > 0),
          fingerprint TEXT NOT NULL, PRIMARY KEY (module, version)) STRICT;
      INSERT INTO __cohesive_schema_migrations_v1 VALUES
          ('app', 1, '728747b8204b7d04c25eea5045077785ef8c2b4238c164b14e341365f5838d5d'),
          ('cohesive.storage.commits/v1', 1, ')",
                           kCommitTableFingerprint, "');", kTable, kCommitTable));
  for (const auto& row : created.rows) {
    dotnet.Rows(InsertCommitRow({row.address.target(), row.address.partition(), row.address.id(),
                                 row.kind, row.payload, created.fingerprint}));
  }
  ASSERT_OK(daemon.Start());
  Client client({.address = daemon.address()});

  v1::ApplyMigrationsRequest plan;
  plan.set_module("app");
  for (const char* statement : {kTable, "ALTER TABLE t ADD COLUMN name TEXT"}) {
    v1::Migration& migration = *plan.add_migrations();
    migration.set_version(plan.migrations_size());
    migration.add_statements(statement);
  }
  const auto applied = client.ApplyMigrations(plan);
  ASSERT_OK(applied);
  ASSERT_EQ(applied->applied_size(), 1);
  EXPECT_EQ(applied->applied(0).version(), 2);

  const v1::CommitResponse replay = client.Commit(created.request).value();
  EXPECT_EQ(replay.disposition(), v1::DISPOSITION_REPLAYED);
  EXPECT_EQ(replay.receipt().result().scalar().text(), "accepted");
  const v1::Item item = client.GetItem(created.rows[0].address).value().value();
  EXPECT_EQ(item.value().scalar().text(), "initial");
  EXPECT_EQ(item.token(), replaced.request.writes(0).expected_token());
  EXPECT_EQ(client.Commit(replaced.request).value().disposition(), v1::DISPOSITION_COMMITTED);

  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_EQ(
      dotnet.Rows("SELECT payload, token FROM __cohesive_storage_commits_v1 WHERE kind = 'item'"),
      Lines{replaced.rows[0].payload + "|" + replaced.fingerprint});
  EXPECT_EQ(dotnet.Rows("PRAGMA user_version"), Lines{"7"});
}

}  // namespace
}  // namespace inkwell::test
