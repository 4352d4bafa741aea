// What a program can learn from a failure without reading its message.
#include <sqlite3.h>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Pair;

using SqlErrorTest = DaemonTest;

TEST_F(SqlErrorTest, AMistakeInTheSqlHasItsPosition) {
  const struct {
    const char *sql, *offset, *line, *place;
  } mistakes[] = {{"SELEC 1", "0", "1", "(line 1, column 1)"},
                  {"SELECT 1,\n 'żółw' FORM item", "26", "2", "(line 2, column 14)"},
                  {"SELECT tga FROM item", "7", "1", "(line 1, column 8)"},
                  {"SELECT 'a", "7", "1", "(line 1, column 8)"},
                  {"SELECT (1", "9", "1", "(line 1, column 10)"}};
  for (const auto& [sql, offset, line, place] : mistakes) {
    for (const absl::Status& status : {Try(sql).status(), client().Describe(Sql(sql)).status(),
                                       client().BeginWrite().Execute(Sql(sql)).status()}) {
      EXPECT_THAT(status, FailsSaying(Code::kInvalidArgument, place)) << sql;
      EXPECT_THAT(ToError(status).metadata(),
                  IsSupersetOf({Pair("offset", offset), Pair("line", line)}));
    }
  }
}

TEST_F(SqlErrorTest, AMistakeInAViewHasNoPositionInTheStatement) {
  Must("CREATE VIEW v AS SELECT missing FROM item");
  const absl::Status status = Try("SELECT *, 'longer than the view is' FROM v").status();
  EXPECT_THAT(status, FailsSaying(Code::kInvalidArgument, "missing"));
  EXPECT_FALSE(ToError(status).metadata().contains("offset"));
}

TEST_F(SqlErrorTest, EachKindOfConstraintIsNamed) {
  Must(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, a INT NOT NULL DEFAULT 1 CHECK (a > 0), u INT UNIQUE,"
      " now INT REFERENCES item ON DELETE RESTRICT,"
      " later INT REFERENCES item DEFERRABLE INITIALLY DEFERRED) STRICT");
  Must("CREATE TRIGGER g BEFORE DELETE ON t BEGIN SELECT RAISE(ABORT, 'no'); END");
  MustExecute(InsertTag("a"));
  Must("INSERT INTO t VALUES (1, 1, 1, 1, 1)");
  const struct {
    const char *sql, *reason, *constraint;
    int code;
  } failures[] = {
      {"UPDATE t SET a = NULL", "CONSTRAINT_VIOLATION", "not_null", SQLITE_CONSTRAINT_NOTNULL},
      {"UPDATE t SET a = 0", "CONSTRAINT_VIOLATION", "check", SQLITE_CONSTRAINT_CHECK},
      {"UPDATE t SET a = 'x'", "CONSTRAINT_VIOLATION", "datatype", SQLITE_CONSTRAINT_DATATYPE},
      {"UPDATE t SET now = 2", "CONSTRAINT_VIOLATION", "foreign_key", SQLITE_CONSTRAINT_FOREIGNKEY},
      {"UPDATE t SET later = 2", "CONSTRAINT_VIOLATION", "foreign_key",
       SQLITE_CONSTRAINT_FOREIGNKEY},
      {"DELETE FROM item", "CONSTRAINT_VIOLATION", "foreign_key", SQLITE_CONSTRAINT_TRIGGER},
      {"DROP TABLE item", "BROKEN_FOREIGN_KEYS", "foreign_key", SQLITE_CONSTRAINT_FOREIGNKEY},
      {"DELETE FROM t", "CONSTRAINT_VIOLATION", "trigger", SQLITE_CONSTRAINT_TRIGGER},
      {"ALTER TABLE item ALTER body SET NOT NULL", "CONSTRAINT_VIOLATION", "other",
       SQLITE_CONSTRAINT},
      {"INSERT INTO t(u) VALUES (1)", "UNIQUE_VIOLATION", "unique", SQLITE_CONSTRAINT_UNIQUE},
      {"INSERT INTO t(id) VALUES (1)", "UNIQUE_VIOLATION", "primary_key",
       SQLITE_CONSTRAINT_PRIMARYKEY},
  };
  for (const auto& [sql, reason, constraint, code] : failures) {
    SCOPED_TRACE(sql);
    for (const absl::Status& status :
         {Try(sql).status(), client().BeginWrite().Commit({Sql(sql)}).status()}) {
      const v1::Error error = ToError(status);
      EXPECT_EQ(error.reason(), reason);
      EXPECT_EQ(error.sqlite_code(), code);
      EXPECT_THAT(error.metadata(), Contains(Pair("constraint", constraint)));
    }
  }
}

}  // namespace
}  // namespace inkwell::test
