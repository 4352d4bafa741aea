// The shell beside stock SQLite, over random scripts with transactions and errors.
#include <absl/strings/substitute.h>

#include <random>

#include "tests/client/terminal.h"
#include "tests/support/outsider.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

constexpr const char* kSchemaForScripts[] = {
    "CREATE TABLE a(id INTEGER PRIMARY KEY, v INTEGER UNIQUE CHECK (v < 40));",
    "CREATE TABLE b(id INTEGER PRIMARY KEY AUTOINCREMENT, a REFERENCES a ON DELETE CASCADE, "
    "note NOT NULL);",
    "CREATE TABLE c(a REFERENCES a DEFERRABLE INITIALLY DEFERRED);",
    "CREATE TABLE seen(what);",
    "CREATE TRIGGER t AFTER UPDATE ON a BEGIN INSERT INTO seen VALUES (new.v); "
    "SELECT RAISE(ABORT, 'unlucky') WHERE new.v = 13; END;",
};

// $0 and $1 are small numbers, and $2 is one of three names.
constexpr const char* kLinesForScripts[] = {
    "BEGIN;",
    "BEGIN IMMEDIATE TRANSACTION;",
    "COMMIT;",
    "END;",
    "ROLLBACK;",
    "SAVEPOINT $2;",
    "RELEASE $2;",
    "ROLLBACK TO $2;",
    "INSERT INTO a VALUES ($0, $1);",
    "INSERT INTO a(v) VALUES ($0), ($1), ($0 + $1);",
    "INSERT OR IGNORE INTO a VALUES ($0, $1), ($1, $0);",
    "INSERT OR ROLLBACK INTO a VALUES ($0, $1);",
    "REPLACE INTO a VALUES ($0, $1) RETURNING id;",
    "INSERT INTO a VALUES ($0, $1) ON CONFLICT (id) DO UPDATE SET v = v + 1;",
    "INSERT INTO b(a, note) VALUES ($0, nullif($1, 3));",
    "INSERT INTO b(a, note) SELECT id, v FROM a WHERE id < $0;",
    "INSERT INTO c VALUES ($0);",
    "DELETE FROM c WHERE a NOT IN (SELECT id FROM a);",
    "UPDATE a SET v = v + $1 WHERE id > $0;",
    "DELETE FROM a WHERE id = $0;",
    "INSERT INTO seen VALUES ($0); INSERT INTO seen SELECT last_insert_rowid()||':'||changes();",
    "CREATE TABLE $2 AS SELECT * FROM a;",
    "DROP TABLE $2;",
    "ALTER TABLE $2 ADD COLUMN c$0 DEFAULT $1;",
    "PRAGMA user_version = $0;",
    "SELECT count(*) FROM a JOIN b ON b.a = a.id;",
    "SELECT nothing_here FROM a;",
    "SELEC 1;",
};

Lines EverythingIn(Outsider& database) {
  Lines all = database.Rows("PRAGMA user_version");
  for (const std::string& table :
       database.Rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE "
                     "'sqlite_stat%' ORDER BY 1")) {
    all.push_back(table);
    all.append_range(database.Rows("SELECT rowid, * FROM " + table));
  }
  return all;
}

TEST(ShellLikeSqliteTest, RandomScriptsFailAtTheSameLinesAndLeaveTheSameData) {
  std::mt19937 random(TrialSeed());
  int failures = 0;
  const int scripts = QuickOrLong(4, 200);
  constexpr int kLines = 250;
  for (int script = 0; script < scripts; ++script) {
    Daemon daemon;
    ASSERT_OK(daemon.Start());
    Terminal shell(daemon.address(), "");
    shell.Await("inkwell> ");
    Outsider stock(daemon.directory().File("stock.db"));
    stock.Rows("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF");
    Lines lines(std::begin(kSchemaForScripts), std::end(kSchemaForScripts));
    for (int i = 0; i < kLines; ++i) {
      lines.push_back(absl::Substitute(kLinesForScripts[random() % std::size(kLinesForScripts)],
                                       random() % 12, random() % 20,
                                       std::array{"x", "X", "y"}[random() % 3]));
    }
    lines.emplace_back("ROLLBACK;");
    for (const std::string& line : lines) {
      const std::string shown = shell.Enter(line);
      const bool failed = !stock.Run(line).ok();
      ASSERT_EQ(shown.contains("error: "), failed) << "script " << script << ": " << shown;
      failures += failed ? 1 : 0;
      // The one difference that these lines can meet: SQLite has gone back to autocommit here.
      if (shown.contains("enter ROLLBACK")) {
        ASSERT_TRUE(line.contains("OR ROLLBACK")) << shown;
        shell.Enter("ROLLBACK;");
      }
    }
    Outsider served(daemon.database());
    ASSERT_EQ(EverythingIn(served), EverythingIn(stock)) << "script " << script;
  }
  ReportCount("lines", scripts * kLines);
  ReportCount("lines that failed in both", failures);
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace inkwell::test
