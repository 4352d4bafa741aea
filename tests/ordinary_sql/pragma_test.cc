// The PRAGMAs that drivers and ORMs send.
#include "storage/sqlite/pragma.h"

#include <sqlite3.h>

#include <map>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using storage::Pragma;
using testing::ElementsAre;

constexpr const char* kHarmlessPragmas[] = {"foreign_keys = ON",
                                            "foreign_keys=1;",
                                            "foreign_keys(true)",
                                            "main.FOREIGN_KEYS = 'yes'",
                                            "\"foreign_keys\" == \"On\" -- why",
                                            "defer_foreign_keys=OFF",
                                            "journal_mode = 'wal';",
                                            "[main].journal_mode(WAL)",
                                            "busy_timeout = 5000",
                                            "busy_timeout=-1",
                                            "busy_timeout(+0x10)",
                                            "synchronous = NORMAL",
                                            "synchronous=2",
                                            "synchronous=EXTRA",
                                            "cache_size = -64000",
                                            "temp_store = MEMORY",
                                            "mmap_size = 134217728",
                                            "mmap_size=30000000000",
                                            "journal_size_limit = 67108864",
                                            "read_uncommitted",
                                            "read_uncommitted = 1",
                                            "recursive_triggers = 0",
                                            "legacy_alter_table = OFF",
                                            "case_sensitive_like = false",
                                            "case_sensitive_like",
                                            "query_only = 0",
                                            "locking_mode = NORMAL",
                                            "encoding = 'UTF-8'",
                                            "page_size = 4096",
                                            "auto_vacuum = NONE",
                                            "secure_delete = OFF",
                                            "wal_autocheckpoint = 0",
                                            "analysis_limit = 400",
                                            "threads = 99",
                                            "trusted_schema = ON",
                                            "optimize",
                                            "optimize(0x10002)",
                                            "shrink_memory",
                                            "automatic_index = OFF"};

// The names of the columns, and then the rows.
Lines Table(const v1::StatementResult& result) {
  Lines lines;
  for (const v1::Column& column : result.columns()) lines.push_back(column.name());
  lines.append_range(ToLines(result));
  return lines;
}

// The same from plain SQLite, for a result of one column at most.
Lines TableOfSqlite(const std::string& path, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_stmt* statement = nullptr;
  sqlite3_open(path.c_str(), &database);
  EXPECT_EQ(sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr), SQLITE_OK);
  Lines lines;
  if (sqlite3_column_count(statement) > 0) lines.emplace_back(sqlite3_column_name(statement, 0));
  while (sqlite3_step(statement) == SQLITE_ROW) {
    lines.emplace_back(reinterpret_cast<const char*>(sqlite3_column_text(statement, 0)));
  }
  sqlite3_finalize(statement);
  sqlite3_close(database);
  return lines;
}

class PragmaTest : public DaemonTest {
 protected:
  // As the writer, the event loop and the pool have them.
  Lines Settings() {
    Lines settings;
    for (const char* name : {"cache_size", "busy_timeout", "synchronous", "temp_store",
                             "read_uncommitted", "automatic_index", "threads", "journal_size_limit",
                             "foreign_keys", "query_only", "recursive_triggers"}) {
      const v1::Statement read = Sql(absl::StrCat("SELECT * FROM pragma_", name));
      settings.append_range(Table(client().BeginWrite().Execute(read).value()));
      settings.append_range(Table(client().BeginRead().Execute(read).value()));
    }
    return settings;
  }

  Client WithRole(const std::string& role) {
    return Client({.address = daemon.address(), .token = tokens_.at(role)});
  }
  void RequireTokens() {
    const std::string file = daemon.directory().File("tokens");
    for (const char* role : {"read", "write", "admin"}) {
      const Outcome made = RunCommand(
          {{kCommandProgram, "token", "create", role, "--role", role, "--token-file", file}});
      tokens_[role] = made.out.substr(0, made.out.find('\n'));
    }
    Restart({"--token-file", file});
  }

 private:
  std::map<std::string, std::string> tokens_;
};

TEST(PragmaParseTest, OnlyOneWholePragmaOfTheMainDatabaseIsRead) {
  const auto parse = [](std::string_view sql) -> std::string {
    const std::optional<Pragma> pragma = Pragma::Parse(sql);
    return pragma ? pragma->name + "|" + pragma->value.value_or("none") : "nothing";
  };
  EXPECT_EQ(parse("; /* a */ pragma 'Main' . [Foo] ( 'It''s' ) ;; /* b"), "foo|It's");
  EXPECT_EQ(parse("PRAGMA cache_size = - 5"), "cache_size|-5");
  EXPECT_EQ(parse("PRAGMA main"), "main|none");
  for (const char* sql :
       {"", "PRAGMA", "PRAGMA a=", "PRAGMA a(1", "PRAGMA a=?", "PRAGMA a='b", "PRAGMA a=1 2",
        "PRAGMA a; SELECT 1", "PRAGMA temp.a", "EXPLAIN PRAGMA a"}) {
    EXPECT_EQ(parse(sql), "nothing") << sql;
  }
  for (const char* value : {"256", "-1", "t", ""}) {
    EXPECT_EQ((Pragma{"a", value}.AsBoolean()), std::nullopt) << value;
  }
}

TEST_F(PragmaTest, HarmlessOnesAnswerAsSqliteDoesAndSetNothing) {
  const TempDirectory directory;
  Outsider(directory.File("plain.db")).Rows("PRAGMA journal_mode = WAL; CREATE TABLE t(a)");
  const Lines before = Settings();
  for (const char* pragma : kHarmlessPragmas) {
    const v1::Statement statement = Sql(absl::StrCat("PRAGMA ", pragma));
    SCOPED_TRACE(statement.sql());
    const Lines expected = TableOfSqlite(directory.File("plain.db"), statement.sql());
    EXPECT_EQ(Table(MustExecute(statement)), expected);
    const auto in_write = client().BeginWrite().Execute(statement);
    ASSERT_OK(in_write);
    EXPECT_EQ(Table(*in_write), expected);
    RowStream stream = client().Query(statement);
    while (stream.Next() != nullptr) continue;
    EXPECT_OK(stream.status());
    v1::Template definition;
    definition.set_name(pragma);
    definition.set_sql(statement.sql());
    ASSERT_OK(client().RegisterTemplate(definition));
    EXPECT_EQ(Table(MustExecute(FromTemplate(pragma))), expected);
  }
  EXPECT_EQ(Settings(), before);
}

TEST_F(PragmaTest, TheyNeedNeitherTheWriterNorMoreThanTheRoleRead) {
  RequireTokens();
  Client admin = WithRole("admin");
  Transaction holder = admin.BeginWrite();
  ASSERT_OK(holder.Begin());
  Client reader = WithRole("read");
  for (const char* pragma : kHarmlessPragmas) {
    EXPECT_OK(reader.Execute(Sql(absl::StrCat("PRAGMA ", pragma)))) << pragma;
  }
  EXPECT_OK(holder.Commit());
}

TEST_F(PragmaTest, TheFileAndItsCheckpointsStayTheDaemons) {
  EXPECT_THAT(Table(Must("PRAGMA database_list")), ElementsAre("seq", "name", "file", "0|main|"));
  EXPECT_THAT(Table(Must("PRAGMA wal_checkpoint(PASSIVE)")),
              ElementsAre("busy", "log", "checkpointed", "1|-1|-1"));
  for (const char* sql : {"EXPLAIN PRAGMA database_list", "PRAGMA temp.database_list",
                          "SELECT file FROM pragma_database_list"}) {
    EXPECT_THAT(Try(sql), Fails(Code::kPermissionDenied, "FORBIDDEN_SQL")) << sql;
  }
}

TEST_F(PragmaTest, TheOthersAreRefusedWithTheReasonAndSetNothing) {
  const Lines before = Settings();
  for (const auto& [sql, reason] :
       std::map<std::string, std::string>{{"PRAGMA foreign_keys = OFF", "SQL session"},
                                          {"PRAGMA foreign_keys = 256", "ON or OFF"},
                                          {"PRAGMA defer_foreign_keys(1)", "SQL session"},
                                          {"PRAGMA journal_mode = DELETE", "WAL"},
                                          {"PRAGMA synchronous = 0", "--durability"},
                                          {"PRAGMA query_only = ON", "`read_only`"},
                                          {"PRAGMA recursive_triggers = ON", "other callers"},
                                          {"PRAGMA locking_mode = EXCLUSIVE", "share the file"},
                                          {"PRAGMA auto_vacuum = FULL", "the file has 0"},
                                          {"PRAGMA encoding = 'UTF-16'", "UTF-8"},
                                          {"PRAGMA wal_checkpoint(FULL)", "inkwell checkpoint"},
                                          {"PRAGMA hard_heap_limit = 1", "daemon manages"},
                                          {"PRAGMA schema_version = 1", "daemon manages"},
                                          {"PRAGMA user_version = 5000000000", "32-bit"},
                                          {"PRAGMA user_version = seven", "32-bit"},
                                          {"PRAGMA temp.user_version = 1", "temporary"},
                                          {"PRAGMA temp.cache_size = 7", "main database"},
                                          {"EXPLAIN PRAGMA cache_size = 7", "EXPLAIN"},
                                          {"PRAGMA cache_size = 7; SELECT 1", "of its own"},
                                          {"SELECT * FROM pragma_optimize", "of its own"}}) {
    EXPECT_THAT(Try(sql), FailsSaying(Code::kPermissionDenied, reason)) << sql;
    EXPECT_THAT(client().BeginWrite().Execute(Sql(sql)), Fails(Code::kPermissionDenied)) << sql;
  }
  EXPECT_EQ(Settings(), before);
}

TEST_F(PragmaTest, ADaemonDoesNotAgreeToMoreDurabilityThanItHas) {
  Restart({"--durability", "normal"});
  EXPECT_OK(Try("PRAGMA synchronous = NORMAL"));
  EXPECT_THAT(Try("PRAGMA synchronous = FULL"),
              FailsSaying(Code::kPermissionDenied, "--durability normal"));
}

TEST_F(PragmaTest, HeaderFieldsAreSetInTheTransaction) {
  for (const std::string field : {"PRAGMA user_version", "PRAGMA main.application_id"}) {
    Must(field + " = 7");
    EXPECT_FALSE(
        client().Execute(Request(Sql(field + " = 8"), InsertTag("a"), InsertTag("a"))).ok());
    Must("EXPLAIN " + field + " = 9");
    EXPECT_THAT(client().Execute(ReadRequest(Sql(field + " = 9"))),
                Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
    Transaction transaction = client().BeginWrite();
    ASSERT_OK(transaction.Savepoint("s"));
    ASSERT_OK(transaction.Execute(Sql(field + "(-10)")));
    EXPECT_THAT(ToLines(transaction.Execute(Sql(field)).value()), ElementsAre("-10"));
    ASSERT_OK(transaction.RollbackTo("s"));
    ASSERT_OK(transaction.Commit());
    EXPECT_THAT(Rows(field), ElementsAre("7"));
    EXPECT_THAT(Outsider(daemon.database()).Rows(field), ElementsAre("7"));
  }
}

TEST_F(PragmaTest, AHeaderFieldIsRightWhenItsGroupRunsAgain) {
  const std::vector<Answer> answers = RunAsOneGroup(
      daemon, {ExecuteCall(Sql("PRAGMA user_version = 1")),
               ExecuteCall(Request(Sql("PRAGMA user_version = 2"), Sql("SELECT 1", ExpectRows(2)))),
               ExecuteCall(Request(InsertTag("a"), Sql("PRAGMA user_version")))});
  EXPECT_OK(answers[0]);
  EXPECT_THAT(answers[1], Fails(Code::kFailedPrecondition, "EXPECTATION_FAILED"));
  EXPECT_THAT(ToLines(answers[2].value().results(1)), ElementsAre("1"));
  EXPECT_THAT(Outsider(daemon.database()).Rows("PRAGMA user_version"), ElementsAre("1"));
}

TEST_F(PragmaTest, OnlyAnAdminSetsAHeaderField) {
  RequireTokens();
  for (const char* role : {"read", "write"}) {
    EXPECT_THAT(WithRole(role).Execute(Sql("PRAGMA user_version = 7")),
                Fails(Code::kPermissionDenied, "ROLE_TOO_LOW"));
  }
  EXPECT_OK(WithRole("admin").Execute(Sql("PRAGMA user_version = 7")));
}

}  // namespace
}  // namespace inkwell::test
