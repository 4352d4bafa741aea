// What SQL may and may not do.
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class AllowedSqlTest : public DaemonTest {
 protected:
  void ExpectDenied(const std::string& sql) {
    EXPECT_THAT(Try(sql), Fails(Code::kPermissionDenied, "FORBIDDEN_SQL")) << sql;
    EXPECT_THAT(client().BeginWrite().Commit({Sql(sql)}),
                Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"))
        << sql;
  }
};

TEST_F(AllowedSqlTest, ForeignKeysCannotBeTurnedOff) {
  Must("CREATE TABLE child(parent REFERENCES item)");
  ExpectDenied("PRAGMA foreign_keys=OFF");
  v1::Template definition;
  definition.set_name("off");
  definition.set_sql("PRAGMA foreign_keys=OFF");
  EXPECT_THAT(client().RegisterTemplate(definition),
              Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"));
  EXPECT_THAT(client().Describe(Sql(definition.sql())),
              Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"));
  EXPECT_FALSE(Try("SELECT 1; PRAGMA foreign_keys=OFF").ok());
  EXPECT_THAT(Try("INSERT INTO child VALUES (1)"), Fails(Code::kFailedPrecondition));
}

TEST_F(AllowedSqlTest, NoPragmaChangesTheProfile) {
  for (const char* pragma :
       {"synchronous=OFF", "journal_mode=DELETE", "Journal_Mode(MEMORY)", "temp.user_version=3",
        "writable_schema=ON", "defer_foreign_keys=ON", "ignore_check_constraints=ON",
        "query_only=ON", "wal_checkpoint(TRUNCATE)", "page_size=512", "case_sensitive_like=ON"}) {
    ExpectDenied(absl::StrCat("PRAGMA ", pragma));
  }
  EXPECT_THAT(Rows("PRAGMA table_info(item)"), testing::SizeIs(3));
  EXPECT_THAT(Rows("SELECT name FROM pragma_table_info('item')"), ElementsAre("id", "tag", "body"));
  EXPECT_THAT(Rows("PRAGMA quick_check"), ElementsAre("ok"));
}

TEST_F(AllowedSqlTest, SqlReachesNoOtherFile) {
  const Lines before = daemon.directory().List();
  const std::string other = daemon.directory().File("other.db");
  ExpectDenied("ATTACH '" + other + "' AS other");
  ExpectDenied("ATTACH ':memory:' AS other");
  ExpectDenied("VACUUM INTO '" + other + "'");
  ExpectDenied("VACUUM");
  ExpectDenied("SELECT load_extension('" + other + "')");
  EXPECT_EQ(daemon.directory().List(), before);
}

TEST_F(AllowedSqlTest, TemporaryObjectsAreRefused) {
  for (const char* sql :
       {"CREATE TEMP TABLE item(x)", "CREATE TABLE temp.item(x)", "CREATE TEMP VIEW v AS SELECT 1",
        "CREATE VIEW temp.v AS SELECT 1", "CREATE VIRTUAL TABLE temp.item USING fts5(x)",
        "CREATE TEMP TRIGGER t AFTER INSERT ON item BEGIN DELETE FROM item; END",
        "CREATE TRIGGER temp.t AFTER INSERT ON item BEGIN DELETE FROM item; END"}) {
    ExpectDenied(sql);
  }
  MustExecute(InsertTag("a"));
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(AllowedSqlTest, TransactionControlIsRefused) {
  for (const char* sql : {"BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT s", "RELEASE s"}) {
    ExpectDenied(sql);
  }
}

TEST_F(AllowedSqlTest, EngineInternalsAreOutOfReach) {
  for (const char* sql : {"SELECT sql FROM sqlite_stmt", "SELECT fts3_tokenizer('simple')",
                          "UPDATE sqlite_schema SET sql = ''", "DELETE FROM sqlite_dbpage"}) {
    // Which of the two depends on whether the engine was built with the feature.
    EXPECT_THAT(Try(sql), testing::AnyOf(Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"),
                                         Fails(Code::kInvalidArgument)))
        << sql;
  }
}

TEST_F(AllowedSqlTest, ADoubleQuotedWordIsNeverAString) {
  EXPECT_THAT(Try(R"(SELECT "tga" FROM item)"), FailsSaying(Code::kInvalidArgument, "tga"));
}

TEST_F(AllowedSqlTest, ReservedNamesCannotBeTaken) {
  Must("CREATE VIRTUAL TABLE words USING fts5(x)");
  const Lines before = Rows("SELECT name FROM sqlite_schema");
  for (const char* sql :
       {"CREATE TABLE __inkwell_mine(x)", "CREATE TABLE \"__INKWELL_mine\"(x)",
        "CREATE VIEW __inkwell_mine AS SELECT 1", "CREATE INDEX __inkwell_mine ON item(body)",
        "CREATE VIRTUAL TABLE __inkwell_mine USING fts5(x)",
        "ALTER TABLE item RENAME TO __inkwell_mine",
        "ALTER TABLE words RENAME TO __Inkwell_mine"}) {
    ExpectDenied(sql);
  }
  EXPECT_EQ(Rows("SELECT name FROM sqlite_schema"), before);
}

TEST_F(AllowedSqlTest, ReservedTablesCannotBeChanged) {
  v1::Template definition;
  definition.set_name("one");
  definition.set_sql("SELECT 1");
  ASSERT_OK(client().RegisterTemplate(definition));
  const Lines tables =
      Rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '__inkwell_*'");
  ASSERT_THAT(tables, testing::Not(IsEmpty()));
  for (const std::string& table : tables) {
    ExpectDenied("DELETE FROM " + table);
    ExpectDenied(absl::StrCat("INSERT INTO ", table, " SELECT * FROM ", table));
    ExpectDenied("DROP TABLE " + table);
    ExpectDenied("ALTER TABLE " + table + " RENAME TO mine");
    ExpectDenied("ALTER TABLE " + table + " ADD COLUMN extra");
    ExpectDenied("CREATE TRIGGER t AFTER INSERT ON " + table + " BEGIN SELECT 1; END");
    EXPECT_THAT(
        client().Execute(Request(
            Sql("CREATE TRIGGER t AFTER INSERT ON item BEGIN DELETE FROM " + table + "; END"),
            InsertTag("a"))),
        Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"));
  }
  EXPECT_THAT(ToLines(MustExecute(FromTemplate("one"))), ElementsAre("1"));
}

TEST_F(AllowedSqlTest, FullTextAndSpatialIndexesWork) {
  Must("CREATE VIRTUAL TABLE words USING fts5(line)");
  Must("INSERT INTO words VALUES ('quick brown fox'), ('lazy dog')");
  Must("INSERT INTO words(words) VALUES ('optimize')");
  Must("CREATE VIRTUAL TABLE boxes USING rtree(id, low, high)");
  Must("INSERT INTO boxes VALUES (1, 0, 10), (2, 20, 30)");
  Restart();
  EXPECT_THAT(Rows("SELECT line FROM words('fox')"), ElementsAre("quick brown fox"));
  EXPECT_THAT(Rows("SELECT id FROM boxes WHERE low <= 25 AND high >= 25"), ElementsAre("2"));
  Must("ALTER TABLE words RENAME TO lines");
  Must("DROP TABLE lines");
  Must("DROP TABLE boxes");
}

TEST_F(AllowedSqlTest, TriggersViewsAndAlterWork) {
  Must("CREATE TABLE audit(id INTEGER PRIMARY KEY AUTOINCREMENT, what)");
  Must(
      "CREATE TRIGGER log AFTER INSERT ON item BEGIN INSERT INTO audit(what) VALUES (new.tag); "
      "END");
  Must("CREATE VIEW latest AS SELECT max(what) FROM audit");
  Must("ALTER TABLE audit RENAME TO history");
  Must("ALTER TABLE history RENAME COLUMN what TO tag");
  Must("ALTER TABLE history ADD COLUMN size DEFAULT 1 CHECK (size > 0)");
  Must("CREATE INDEX by_tag ON history(tag)");
  EXPECT_EQ(MustExecute(InsertTag("a")).rows_changed(), 1U);
  Must("ANALYZE");
  Must("REINDEX by_tag");
  EXPECT_THAT(Rows("SELECT * FROM latest"), ElementsAre("a"));
}

TEST_F(AllowedSqlTest, ModernQueriesWork) {
  EXPECT_THAT(
      Rows("SELECT a.value, b.value FROM json_each('[1,2]') a FULL JOIN json_each('[2,3]') b "
           "ON a.value IS NOT DISTINCT FROM b.value ORDER BY 1"),
      ElementsAre("NULL|3", "1|NULL", "2|2"));
  EXPECT_THAT(Rows(Counting("SELECT sum(x) OVER (ORDER BY x) FROM n", 3)),
              ElementsAre("1", "3", "6"));
  EXPECT_THAT(Rows("EXPLAIN QUERY PLAN DELETE FROM item WHERE tag = 'a'"),
              ElementsAre(testing::HasSubstr("SEARCH item")));
}

}  // namespace
}  // namespace inkwell::test
