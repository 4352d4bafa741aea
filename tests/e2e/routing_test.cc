// Whether a statement reads or writes is decided from what it compiles to.
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using RoutingTest = DaemonTest;

constexpr char kDisguisedWrite[] =
    "/* r */ WITH n(x) AS (VALUES('a')) INSERT INTO item(tag) SELECT x FROM n";

TEST_F(RoutingTest, ExecuteRunsADisguisedWriteAndQueryRefusesIt) {
  RowStream rows = client().Query(Sql(kDisguisedWrite));
  EXPECT_EQ(rows.Next(), nullptr);
  EXPECT_THAT(rows.status(), FailsSaying(Code::kInvalidArgument, "Execute"));
  EXPECT_EQ(Must(kDisguisedWrite).rows_changed(), 1U);
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(RoutingTest, AReadOnlyRequestRefusesAWrite) {
  EXPECT_THAT(client().Execute(ReadRequest(Sql("SELECT 1"), Sql(kDisguisedWrite))),
              Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
  EXPECT_THAT(client().BeginRead().Execute(Sql(kDisguisedWrite)),
              Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(RoutingTest, AReadDoesNotWaitForTheWriterOrSeeItsWork) {
  Transaction writer = client().BeginWrite();
  ASSERT_OK(writer.Execute(InsertTag("a")));
  EXPECT_THAT(Rows("/* INSERT */ SELECT count(*) FROM item"), ElementsAre("0"));
  ASSERT_OK(writer.Commit());
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(RoutingTest, TheSameTextIsRoutedAnewWhenTheSchemaChanges) {
  for (const auto& [kind, definition] :
       {std::pair("TABLE", "(x)"),
        {"VIEW", " AS SELECT 1"},
        {"INDEX", " ON item(body)"},
        {"TRIGGER", " AFTER INSERT ON item BEGIN SELECT 1; END"}}) {
    const std::string create = absl::StrCat("CREATE ", kind, " IF NOT EXISTS t", definition);
    const std::string drop = absl::StrCat("DROP ", kind, " IF EXISTS t");
    for (const std::string& sql : {drop, create, create, drop, drop}) {
      Must(sql);
      EXPECT_EQ(Rows("SELECT 1 FROM sqlite_schema WHERE name = 't'").empty(), sql == drop) << sql;
    }
  }
}

TEST_F(RoutingTest, DescribeCompilesAStatementWithoutRunningIt) {
  const auto write =
      client().Describe(Sql("INSERT INTO item(tag, body) VALUES (:tag, $body) RETURNING id"));
  ASSERT_OK(write);
  EXPECT_FALSE(write->read_only());
  EXPECT_THAT(write->parameter_names(),
              ElementsAre(testing::EndsWith("tag"), testing::EndsWith("body")));
  EXPECT_THAT(Tags(), IsEmpty());

  const auto read = client().Describe(Sql("SELECT tag AS label FROM item"));
  ASSERT_OK(read);
  EXPECT_TRUE(read->read_only());
  ASSERT_EQ(read->columns_size(), 1);
  EXPECT_EQ(read->columns(0).name(), "label");
  EXPECT_EQ(read->columns(0).declared_type(), "TEXT");

  EXPECT_THAT(client().Describe(Sql("SELECT * FROM absent")),
              FailsSaying(Code::kInvalidArgument, "absent"));
}

TEST_F(RoutingTest, DescribeFollowsAChangedSchema) {
  const v1::Statement select = Sql("SELECT * FROM item");
  ASSERT_OK(client().Describe(select));
  Must("ALTER TABLE item DROP COLUMN body");
  const auto description = client().Describe(select);
  ASSERT_OK(description);
  EXPECT_EQ(description->columns_size(), 2);
}

}  // namespace
}  // namespace inkwell::test
