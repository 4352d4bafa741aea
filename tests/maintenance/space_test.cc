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

}  // namespace
}  // namespace inkwell::test
