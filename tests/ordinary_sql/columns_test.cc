// Where a result's columns come from.
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class ColumnOriginTest : public DaemonTest {
 protected:
  static Lines Origins(const Columns& columns) {
    Lines lines;
    for (const v1::Column& column : columns) {
      lines.push_back(absl::StrCat(column.name(), "=", column.table(), ".", column.origin()));
    }
    return lines;
  }

  Lines OriginsInSession(std::string_view sql) {
    return Origins(client().OpenSession().Execute(Sql(sql)).value().at(0).columns());
  }

  void ExpectEverywhere(std::string_view sql, const Lines& origins) {
    const v1::Statement read = Sql(sql);
    EXPECT_EQ(Origins(client().Query(read).columns()), origins);
    for (const char* begin : {"", "BEGIN READ; ", "BEGIN; "}) {
      EXPECT_EQ(OriginsInSession(absl::StrCat(begin, sql)), origins) << begin;
    }
    EXPECT_EQ(Origins(client().Describe(read).value().columns()), origins);
  }
};

TEST_F(ColumnOriginTest, ItIsFoundThroughAliasesAndViews) {
  Must("CREATE VIEW v(label) AS SELECT tag FROM item");
  ExpectEverywhere("SELECT i.rowid AS n, label, 1 AS one FROM item AS i, v",
                   {"n=item.id", "label=item.tag", "one=."});
  EXPECT_THAT(OriginsInSession("INSERT INTO item DEFAULT VALUES RETURNING id AS n"),
              ElementsAre("n=item.id"));
}

TEST_F(ColumnOriginTest, ACachedStatementFollowsTheSchema) {
  Must("CREATE VIEW v AS SELECT tag AS a FROM item");
  ExpectEverywhere("SELECT * FROM v", {"a=item.tag"});
  Must("ALTER TABLE item RENAME TO thing");
  ExpectEverywhere("SELECT * FROM v", {"a=thing.tag"});
  Must("DROP VIEW v");
  Must("CREATE TABLE v(b, c)");
  ExpectEverywhere("SELECT * FROM v", {"b=v.b", "c=v.c"});
}

TEST_F(ColumnOriginTest, ExecuteLeavesItOut) {
  EXPECT_THAT(Origins(Must("SELECT tag FROM item").columns()), ElementsAre("tag=."));
}

}  // namespace
}  // namespace inkwell::test
