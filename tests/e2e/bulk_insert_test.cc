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

TEST_F(BulkInsertTest, OnlyAPlainInsertRunsAsOneStatement) {
  // SQLite reads the clock once for each statement. Making the default takes it several ticks.
  Must("CREATE TABLE t(a, b, at DEFAULT (unixepoch('subsec') + 0 * length(randomblob(100000))))");
  for (const auto& [values, is_plain] : {std::pair("(:a, :b)", true), {"(?2, ?1)", false}}) {
    v1::Statement batch = Sql(absl::StrCat("INSERT INTO t(a, b) VALUES ", values));
    for (int i = 0; i < kBatchSize; ++i) *batch.add_batch() = BatchRow(1, 2);
    MustExecute(batch);
    EXPECT_EQ(Rows("SELECT count(DISTINCT at) <= 2, count(*), max(a) FROM t"),
              Lines{is_plain ? "1|300|1" : "0|300|2"});
    Must("DELETE FROM t");
  }
}

}  // namespace
}  // namespace inkwell::test
