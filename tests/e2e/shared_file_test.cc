// Other processes that use the same file.
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

using SharedFileTest = DaemonTest;

TEST_F(SharedFileTest, WritesWaitForAnOutsideLockUntilTheirOwnDeadline) {
  Outsider snapshot(daemon.database());
  snapshot.Rows("BEGIN; SELECT count(*) FROM item");
  Outsider writer(daemon.database());
  RawPipeline pipeline(daemon);
  for (const uint32_t held_ms : {2000, 50}) {
    writer.Rows("BEGIN IMMEDIATE; DELETE FROM item; INSERT INTO item(tag) VALUES ('outside')");
    const uint64_t patient = pipeline.Send(ExecuteCall(InsertTag("patient")));
    const uint64_t hasty = pipeline.Send(ExecuteCall(InsertTag("hasty"), held_ms));
    pipeline.AwaitArrival();
    EXPECT_THAT(pipeline.Await(hasty), Fails(Code::kDeadlineExceeded));
    writer.Rows("COMMIT");
    EXPECT_OK(pipeline.Await(patient));
    EXPECT_THAT(Tags(), ElementsAre("outside", "patient"));
  }
}

TEST_F(SharedFileTest, TheBusyTimeoutEndsTheWaitForAnOutsideLock) {
  Restart({"--busy-timeout", "1s"});
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN IMMEDIATE");
  EXPECT_THAT(client().Execute(InsertTag("refused")), Fails(Code::kUnavailable, "BUSY"));
  outsider.Rows("COMMIT");
  MustExecute(InsertTag("next"));
  EXPECT_THAT(Tags(), ElementsAre("next"));
}

TEST_F(SharedFileTest, TheFileStaysAnOrdinarySqliteFile) {
  Outsider outsider(daemon.database());
  outsider.Rows("PRAGMA user_version = 7; CREATE TABLE theirs(x); INSERT INTO theirs VALUES (1)");
  Must("INSERT INTO theirs SELECT x + 1 FROM theirs");
  v1::Template definition;
  definition.set_name("one");
  definition.set_sql("SELECT 1");
  ASSERT_OK(client().RegisterTemplate(definition));
  Restart();
  EXPECT_THAT(outsider.Rows("SELECT x FROM theirs; PRAGMA user_version; PRAGMA journal_mode; "
                            "PRAGMA integrity_check"),
              ElementsAre("1", "2", "7", "wal", "ok"));
}

}  // namespace
}  // namespace inkwell::test
