#include "storage/maintenance/vacuum.h"
#include "tests/maintenance/maintenance_fixture.h"

namespace inkwell::test {
namespace {

using SpaceTest = MaintenanceTest;

TEST_F(SpaceTest, ACheckpointEmptiesTheWalUnlessAnOutsiderReads) {
  Outsider reader(daemon.database());
  reader.Rows("BEGIN; SELECT count(*) FROM item");
  MustExecute(InsertTag("a"));
  const v1::CheckpointResponse held = client().Checkpoint().value();
  EXPECT_FALSE(held.complete());
  EXPECT_GT(held.wal_bytes(), 0);
  reader.Rows("COMMIT");
  const v1::CheckpointResponse freed = client().Checkpoint().value();
  EXPECT_TRUE(freed.complete());
  EXPECT_EQ(freed.wal_bytes(), 0);
  MustExecute(InsertTag("b"));
  daemon.Kill();
  Restart();
  EXPECT_EQ(Tags(), (Lines{"a", "b"}));
}

TEST_F(SpaceTest, AVacuumShrinksTheFileAndSqlStillMayNot) {
  Fill(2);
  Must("DELETE FROM item");
  MustExecute(InsertTag("a"));
  const v1::VacuumResponse done = client().Vacuum().value();
  EXPECT_GT(done.bytes_before(), 2'000'000);
  EXPECT_LT(done.bytes_after(), 100'000);
  EXPECT_EQ(std::filesystem::file_size(daemon.database()), done.bytes_after());
  EXPECT_THAT(Try("VACUUM"), Fails(Code::kPermissionDenied));
  MustExecute(InsertTag("b"));
  EXPECT_EQ(Tags(), (Lines{"a", "b"}));
}

TEST_F(SpaceTest, ACancelledVacuumChangesNothing) {
  Must(Counting("INSERT INTO item(tag) SELECT x FROM n", 20000));
  Must("DELETE FROM item WHERE id > 10000");
  const Lines free_pages = Rows("PRAGMA freelist_count");
  const storage::Settings settings;
  const auto writer = storage::Connection::Open(daemon.database(), settings,
                                                {storage::Connection::Mode::kReadWrite})
                          .value();
  int checks = 0;
  const auto cancel = [&] { return ++checks > 10 ? kCancelled() : absl::OkStatus(); };
  const storage::Supervision supervision(*writer, cancel);
  v1::VacuumResponse response;
  EXPECT_THAT(storage::Vacuum(*writer, response), Fails(Code::kCancelled));
  EXPECT_EQ(Rows("PRAGMA freelist_count"), free_pages);
}

class RowidTest : public MaintenanceTest {
 protected:
  void SetUp() override {
    MaintenanceTest::SetUp();
    Must("CREATE TABLE [a \"note\"](text, size AS (length(text)))");
    Must(Counting("INSERT INTO [a \"note\"](rowid, text) SELECT 2 * x, 'w' || x FROM n", 5000));
    schema_ = Schema();
  }

  Lines Schema() { return Rows("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'"); }
  void ExpectUnchanged() {
    EXPECT_EQ(Rows("SELECT count(*) FROM [a \"note\"] WHERE text = 'w' || (rowid / 2)"),
              Lines{"5000"});
    EXPECT_THAT(Schema(), testing::UnorderedElementsAreArray(schema_));
  }

  Lines schema_;
};

TEST_F(RowidTest, AVacuumKeepsThemForAnExternalContentIndex) {
  Must("CREATE TABLE page(text)");
  Must("INSERT INTO page(rowid, text) VALUES (2, 'ink'), (3, 'quill'), (9, 'paper')");
  Must("CREATE VIRTUAL TABLE search USING fts5(text, content = page)");
  Must("INSERT INTO search(search) VALUES ('rebuild')");
  schema_ = Schema();
  EXPECT_THAT(Inkwell({"vacuum"}), Succeeds());
  EXPECT_EQ(Rows("SELECT text FROM search('ink')"), Lines{"ink"});
  ExpectUnchanged();
}

TEST_F(RowidTest, AVacuumThatIsCancelledAtAnyPointLeavesNoIndexBehind) {
  const storage::Settings settings;
  const auto writer = storage::Connection::Open(daemon.database(), settings,
                                                {storage::Connection::Mode::kReadWrite})
                          .value();
  const Lines first_version = Rows("PRAGMA schema_version");
  bool cancelled_after_a_commit = false;
  for (int allowed = 0;; ++allowed) {
    int checks = 0;
    const auto cancel = [&] { return ++checks > allowed ? kCancelled() : absl::OkStatus(); };
    const storage::Supervision supervision(*writer, cancel);
    v1::VacuumResponse response;
    const absl::Status status = storage::Vacuum(*writer, response);
    ExpectUnchanged();
    if (status.ok()) break;
    ASSERT_THAT(status, Fails(Code::kCancelled));
    cancelled_after_a_commit |= Rows("PRAGMA schema_version") != first_version;
  }
  EXPECT_TRUE(cancelled_after_a_commit);
}

TEST_F(RowidTest, AnIndexThatACrashLeftIsInNobodysWayAndGoesWithTheNextVacuum) {
  Must("CREATE TABLE other(x, y)");
  Outsider(daemon.database())
      .Rows(
          "CREATE INDEX __inkwell_rowids_0 ON other (0) WHERE 0;"
          "CREATE INDEX __inkwell_rowids_1 ON [a \"note\"] (0) WHERE 0");
  for (const char* sql : {"INSERT INTO other VALUES (1, 2)", "ALTER TABLE other DROP COLUMN x",
                          "ALTER TABLE other RENAME TO another", "DROP TABLE another"}) {
    Must(sql);
  }
  EXPECT_THAT(Inkwell({"check"}), Succeeds());
  EXPECT_OK(client().Vacuum());
  ExpectUnchanged();
}

}  // namespace
}  // namespace inkwell::test
