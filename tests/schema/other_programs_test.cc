// Files whose schema needs the collations, functions or modules of the program that made them.
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class OtherProgramsTest : public DaemonTest {
 protected:
  // Runs `sql`, and then renames a built-in that it used. That leaves what a program would whose
  // collation or function of the new name behaves like the built-in.
  void Build(const std::string& sql, const std::string& built_in, const std::string& name) {
    Outsider(daemon.database())
        .Rows(absl::StrCat(sql, "; PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = ",
                           "replace(sql, '", built_in, "', '", name, "');",
                           "CREATE TABLE changes_the_version(a); DROP TABLE changes_the_version"));
  }
  void BuildDecimalIndex() {
    Build(
        "CREATE TABLE IF NOT EXISTS price(p TEXT, item REFERENCES item ON DELETE CASCADE);"
        "CREATE INDEX by_p ON price(p COLLATE RTRIM);"
        "INSERT INTO price(p) VALUES ('9'), ('10'), ('1.5'), ('1.50')",
        "RTRIM", "decimal");
  }
  static auto IsFrozenBy(const char* cause) { return FailsSaying(Code::kPermissionDenied, cause); }

  // `check`, `backup` and `restore` all succeed, and each names what it could not check.
  void ExpectUpkeepNames(const Lines& parts) {
    const TempDirectory shelf;
    for (const Lines& command : {Lines{"check"}, Lines{"backup", shelf.File("a.db")},
                                 Lines{"restore", shelf.File("a.db"), shelf.File("b.db")}}) {
      const Outcome outcome = Inkwell(command);
      ASSERT_EQ(outcome.exit_code, 0) << command[0] << ": " << outcome.err;
      for (const std::string& part : parts) EXPECT_THAT(outcome.out + outcome.err, HasSubstr(part));
    }
    EXPECT_EQ(Outsider(shelf.File("b.db")).Rows("SELECT tag FROM item ORDER BY id"), Tags());
  }
};

TEST_F(OtherProgramsTest, ATableWithADecimalIndexIsNotWritten) {
  Must("CREATE TABLE price(p TEXT, item REFERENCES item ON DELETE CASCADE)");
  constexpr char kInsert[] = "INSERT INTO price(p) VALUES (?)";
  Must(kInsert, "2");  // So that it is cached when the index appears.
  BuildDecimalIndex();
  EXPECT_THAT(Try(kInsert, "3"), IsFrozenBy("index by_p"));
  EXPECT_THAT(Try(kInsert, std::vector(300, BatchRow("3"))), IsFrozenBy("index by_p"));
  for (const char* sql : {"UPDATE price SET p = '1'", "DELETE FROM PRICE WHERE p = '9'",
                          "DELETE FROM item", "REINDEX by_p", "REINDEX"}) {
    EXPECT_THAT(Try(sql), IsFrozenBy("COLLATE decimal")) << sql;
  }
  EXPECT_THAT(client().Vacuum(), IsFrozenBy("index by_p"));
  MustExecute(InsertTag("a"));
  EXPECT_THAT(Rows("SELECT count(*) FROM price"), ElementsAre("5"));
  ExpectUpkeepNames({"the table price: the index by_p uses another program's COLLATE decimal"});
}

TEST_F(OtherProgramsTest, DroppingTheIndexThawsTheTableUnlessThatIsUndone) {
  BuildDecimalIndex();
  const v1::Statement insert = Sql("INSERT INTO price(p) VALUES ('3')");
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Savepoint("s"));
  ASSERT_OK(transaction.Execute({Sql("DROP INDEX by_p"), insert}));
  ASSERT_OK(transaction.RollbackTo("s"));
  EXPECT_THAT(transaction.Execute(insert), IsFrozenBy("by_p"));
  EXPECT_THAT(
      client().Execute(Request(Sql("ALTER TABLE price RENAME TO cost"), Sql("DELETE FROM cost"))),
      IsFrozenBy("by_p"));
  EXPECT_OK(client().Execute(Request(Sql("DROP INDEX by_p"), insert)));
  EXPECT_THAT(client().Check().value().unchecked(), testing::IsEmpty());
}

TEST_F(OtherProgramsTest, EachUseThatAWriteDependsOnFreezesTheTableUntilItIsRebuilt) {
  for (const char* sql : {
           "CREATE TABLE t(a, b); CREATE INDEX i ON t(nullif(a, 1))",
           "CREATE TABLE t(a, b); CREATE INDEX i ON t(a) WHERE nullif(a, 1)",
           "CREATE TABLE t(a CHECK (nullif(a, 1)))",
           "CREATE TABLE t(a, b AS (nullif(a, 1)) STORED)",
           "CREATE TABLE t(a, b DEFAULT (nullif(2, 1)))",
           "CREATE TABLE t(a); CREATE TRIGGER g AFTER INSERT ON T BEGIN SELECT nullif(2, 1); END",
           "CREATE TABLE t(a COLLATE RTRIM PRIMARY KEY) WITHOUT ROWID",
           "CREATE TABLE t(a COLLATE RTRIM); CREATE INDEX i ON t(a)",
           "CREATE TABLE t(a COLLATE RTRIM CHECK (a > '0'))",
       }) {
    SCOPED_TRACE(sql);
    const bool collates = std::string_view(sql).contains("RTRIM");
    Build(sql, collates ? "RTRIM" : "nullif", collates ? "decimal" : "decimal_add");
    EXPECT_THAT(Try("INSERT INTO t(a) VALUES ('5')"), IsFrozenBy("another program's"));
    EXPECT_THAT(Inkwell({"check"}).out, HasSubstr("writes to it are refused"));
    EXPECT_OK(client().Execute(Request(Sql("CREATE TABLE n AS SELECT a FROM t"),
                                       Sql("DROP TABLE t"), Sql("ALTER TABLE n RENAME TO t"),
                                       Sql("INSERT INTO t VALUES (5)"))));
    Must("DROP TABLE t");
  }
  Build("CREATE TABLE t(a DECIMAL(10, 2) COLLATE RTRIM, b UNIQUE)", "RTRIM", "decimal");
  EXPECT_OK(Try("INSERT INTO t(a) VALUES ('5')"));
}

TEST_F(OtherProgramsTest, AMissingCollationOrFunctionLeavesOnlyItsTablesUnchecked) {
  Build(
      "CREATE TABLE contact(name TEXT COLLATE RTRIM UNIQUE); INSERT INTO contact VALUES ('a');"
      "CREATE TABLE \"it's\"(name REFERENCES contact(name))",
      "RTRIM", "LOCALIZED");
  Build("CREATE TABLE t(a); CREATE INDEX i ON t(nullif(a, 1))", "nullif", "theirs");
  MustExecute(InsertTag("a"));
  ExpectUpkeepNames({"the table contact: no such collation sequence: LOCALIZED",
                     "the foreign keys of it's", "the table t: unknown function"});

  Build(
      "PRAGMA foreign_keys = OFF; CREATE TABLE child(item REFERENCES item, x);"
      "CREATE INDEX stale ON child(item + 1); INSERT INTO child VALUES (7, 8)",
      "item + 1", "item + 2");
  const Outcome checked = Inkwell({"check"});
  EXPECT_EQ(checked.exit_code, 1);
  EXPECT_THAT(checked.out, AllOf(HasSubstr("index stale"), HasSubstr("rows of child without")));
}

TEST_F(OtherProgramsTest, AVirtualTableThatNeedsMissingCodeIsNamed) {
  Build("CREATE VIRTUAL TABLE near USING rtree(id, a, b)", "rtree", "vec0");
  MustExecute(InsertTag("a"));
  ExpectUpkeepNames({"the table near: no such module: vec0"});
  EXPECT_OK(client().Vacuum());
  Build(
      "CREATE VIRTUAL TABLE words USING fts5(a, tokenize = porter); INSERT INTO words VALUES ('x')",
      "porter", "icu");
  ExpectUpkeepNames({"the table near", "the table words: no such tokenizer"});
}

}  // namespace
}  // namespace inkwell::test
