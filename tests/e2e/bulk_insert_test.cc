// A long batch of a plain INSERT runs as one statement. Nothing may show that.
#include <cmath>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

constexpr int kBatchSize = 300;
constexpr int kOddRow = 200;

class BulkInsertTest : public DaemonTest {
 protected:
  // All that a caller can see of `insert` over rows of every type, with `odd` among them.
  Lines Observe(const Lines& schema, std::string_view insert, const v1::Row& odd) {
    for (const std::string& sql : schema) Must(sql);
    v1::Statement batch = Sql(insert);
    for (int i = 0; i < kBatchSize; ++i) {
      const v1::Row kinds[] = {BatchRow(i, absl::StrCat(i)), BatchRow(i, i + 0.5), BatchRow(i, -i),
                               BatchRow(i, Blob(absl::StrCat("b", i)))};
      *batch.add_batch() = i == kOddRow ? odd : kinds[i % 4];
    }
    const auto response = client().Execute(
        Request(batch, Sql("SELECT changes(), total_changes(), last_insert_rowid()")));
    Lines seen = Rows("SELECT *, typeof(b) FROM t ORDER BY a");
    if (response.ok()) {
      for (const auto& result : response->results()) seen.push_back(result.ShortDebugString());
    } else {
      seen.push_back(absl::StrCat(response.status().code(), response.status().message()));
    }
    Must("DROP TABLE IF EXISTS child");
    Must("DROP TABLE t");
    return seen;
  }

  // Brackets around a parameter change nothing, but that the batch runs row by row.
  void ExpectAsRowByRow(const Lines& schema, const v1::Row& odd) {
    SCOPED_TRACE(schema.back() + " with " + odd.ShortDebugString());
    EXPECT_EQ(Observe(schema, "insert into \"T\" (a, b) /* ( */ values (?, ?);", odd),
              Observe(schema, "INSERT INTO t(a, b) VALUES (?, (?))", odd));
  }
};

TEST_F(BulkInsertTest, ResultsAndErrorsAreThoseOfRowByRow) {
  const Lines schemas[] = {
      {"CREATE TABLE t(a INTEGER PRIMARY KEY, b)"},
      {"CREATE TABLE t(a INTEGER PRIMARY KEY AUTOINCREMENT, b TEXT NOT NULL UNIQUE)"},
      {"CREATE TABLE t(a INT PRIMARY KEY, b ANY CHECK (length(b) > 0)) STRICT, WITHOUT ROWID"},
      {"CREATE TABLE t(a UNIQUE ON CONFLICT REPLACE, b NUMERIC NOT NULL ON CONFLICT IGNORE)"},
      {"CREATE TABLE t(a, b, c DEFAULT (last_insert_rowid()), d DEFAULT (total_changes()))"},
      {"CREATE TABLE t(a INTEGER PRIMARY KEY, b)", "CREATE TABLE child(x REFERENCES t(missing))"},
      {"CREATE TABLE t(a, b)", "CREATE TABLE child(x UNIQUE ON CONFLICT IGNORE)",
       "CREATE TRIGGER copy AFTER INSERT ON t BEGIN INSERT INTO child VALUES (1); END"}};
  const v1::Row odd_rows[] = {BatchRow(kOddRow, ""), BatchRow(kOddRow, Blob("")),
                              BatchRow(1, "again"),  BatchRow(nullptr, nullptr),
                              BatchRow("text", 1),   BatchRow(kOddRow, std::nan("")),
                              BatchRow(kOddRow)};
  for (const Lines& schema : schemas) {
    for (const v1::Row& odd : odd_rows) ExpectAsRowByRow(schema, odd);
  }
}

TEST_F(BulkInsertTest, AnOversizedValueIsNamedAsRowByRow) {
  Restart({"--max-value-size=4KiB"});
  ExpectAsRowByRow({"CREATE TABLE t(a, b)"}, BatchRow(kOddRow, std::string(5000, 'x')));
}

TEST_F(BulkInsertTest, EachRowGetsADefaultOfItsOwn) {
  // SQLite reads the clock once for each statement. The check makes the batch take many ticks.
  for (const char* value :
       {"unixepoch('subsec')", "julianday()", "strftime('%f')", "\"DateTime\"('subsec')",
        "time('now', 'subsec')", "timediff('now', '2000-01-01')", "random()"}) {
    Must(absl::StrCat("CREATE TABLE t(a CHECK (length(randomblob(100000))), at DEFAULT (", value,
                      "))"));
    Must("INSERT INTO t(a) VALUES (?)", std::vector(kBatchSize, BatchRow(1)));
    EXPECT_EQ(Rows("SELECT count(DISTINCT at) > 2, count(*) FROM t"), Lines{"1|300"}) << value;
    Must("DROP TABLE t");
  }
}

TEST_F(BulkInsertTest, ALongBatchLeavesNothingOnTheConnection) {
  const auto modules = [&] {
    return ToLines(client().BeginWrite().Execute(Sql("PRAGMA module_list")).value());
  };
  const Lines before = modules();
  Must("INSERT INTO item(body) VALUES (?)", std::vector(kBatchSize, BatchRow(1)));
  EXPECT_EQ(modules(), before);
}

}  // namespace
}  // namespace inkwell::test
