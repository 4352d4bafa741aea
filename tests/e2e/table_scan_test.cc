// A statement that lists a whole table gives what SQLite gives, though its rows take a short cut.
#include "storage/sqlite/table_scan.h"

#include <absl/strings/substitute.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "base/file.h"
#include "storage/sqlite/profile.h"
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

// SQLite takes our page cache only before its first use, which may be by an Outsider.
class SqliteAsInTheDaemon final : public testing::Environment {
  void SetUp() override { ASSERT_OK(storage::InitializeSqlite({})); }
};
[[maybe_unused]] const auto* const kSqlite =
    testing::AddGlobalTestEnvironment(new SqliteAsInTheDaemon);

// Byte for byte. The last line is the status.
template <typename Rows>
Lines Listed(Rows& rows, const v1::Row* (Rows::*next)()) {
  Lines lines;
  while (const v1::Row* row = (rows.*next)()) lines.push_back(row->SerializeAsString());
  lines.emplace_back(ToError(rows.status()).reason());
  return lines;
}

class TableScanTest : public DaemonTest {
 protected:
  Lines Streamed(const std::string& sql) {
    RowStream rows = client().Query(Sql(sql));
    return Listed(rows, &RowStream::Next);
  }

  // A limit leaves every row to SQLite.
  void ExpectRowsOfSqlite(const std::string& sql, size_t at_least) {
    SCOPED_TRACE(sql);
    const Lines expected = Streamed(sql + " LIMIT -1");
    EXPECT_GT(expected.size(), at_least);
    EXPECT_TRUE(Streamed(sql) == expected);

    SqlSession session = client().OpenSession();
    SqlResults results = session.Query(Sql(sql));
    ASSERT_TRUE(results.NextResult());
    EXPECT_TRUE(Listed(results, &SqlResults::NextRow) == expected);

    Transaction read = client().BeginRead();
    const absl::StatusOr<v1::StatementResult> unpacked = read.Execute(Sql(sql));
    ASSERT_OK(unpacked);
    EXPECT_TRUE(ToLines(*unpacked) == Rows(sql + " LIMIT -1"));
  }

  // How many rows the short cut gives before it ends, or before SQLite takes over.
  int ShortCut(const std::string& sql) {
    const storage::Settings settings;
    const auto connection = storage::Connection::Open(daemon.database(), settings, {}).value();
    storage::Statement statement = connection->Prepare(sql, storage::Trust::kUser).value();
    EXPECT_TRUE(statement.Step().value());
    const auto scan = storage::TableScan::For(*connection, statement).value();
    if (!scan) return 0;
    int rows = 1;
    while (scan->Step().value() && scan->leaf() != nullptr) ++rows;
    return rows;
  }

  void ReplaceFile(const std::string& sql) {
    ASSERT_EQ(daemon.Stop(), 0);
    for (const char* end : {"", "-wal", "-shm"}) std::filesystem::remove(daemon.database() + end);
    Outsider(daemon.database()).Rows(sql);
    Restart();
  }

  void Fill(std::string_view table, std::string_view values, int rows = 3000) {
    Must(Counting(absl::Substitute("INSERT INTO $0 SELECT $1 FROM n", table, values), rows));
  }

  // Integers of every width and sign, as well as what is no integer.
  v1::Value AnyStoredValue(size_t kind) {
    const auto integer = static_cast<int64_t>(random_()) >> random_() % 64;
    if (kind % 6 == 0) return ToValue(nullptr);
    if (kind % 6 == 1) return ToValue(static_cast<double>(integer) / 4);
    if (kind % 6 == 2) return ToValue(std::string(random_() % 20, 'x') + (integer > 0 ? "é" : ""));
    if (kind % 6 == 3) return ToValue(Blob(std::string(random_() % 18, '\xFF')));
    return ToValue(integer);
  }

  std::mt19937_64 random_{TrialSeed()};
};

TEST_F(TableScanTest, AnyValuesOnPagesOfAnySizeComeOutAsSqliteReadsThem) {
  for (const int page_size : {1024, 4096, 65536}) {
    SCOPED_TRACE(page_size);
    ReplaceFile(absl::Substitute(
        "PRAGMA page_size = $0; CREATE TABLE t(id INTEGER PRIMARY KEY, a, b REAL, c TEXT)",
        page_size));
    // The first leaf is full enough for the short cut, whatever the seed.
    Fill("t(id)", "x - 9223372036854775807 - 2", 5000);
    std::vector<v1::Row> rows = {BatchRow(std::numeric_limits<int64_t>::max(), 0, 1, "")};
    for (size_t usual = 0; rows.size() < 6000; usual += random_() % 500 == 0 ? 1 : 0) {
      const auto value = [&](size_t column) {
        return AnyStoredValue(random_() % 50 == 0 ? random_() : usual + column);
      };
      rows.push_back(BatchRow(AnyStoredValue(4), value(0), value(1), value(2)));
    }
    Must("INSERT OR IGNORE INTO t VALUES (?1, ?2, ?3, ?4)", std::move(rows));
    Must("DELETE FROM t WHERE id % 7 = 3");
    Must("UPDATE t SET a = CAST(x'C328' AS TEXT) WHERE id % 101 = 5");
    const int count = static_cast<int>(Must("SELECT count(*) FROM t").rows(0).values(0).integer());
    for (const char* sql : {"SELECT * FROM t", "SELECT c, id, b FROM t ORDER BY id"}) {
      EXPECT_EQ(ShortCut(sql), count);
      ExpectRowsOfSqlite(sql, 4000);
    }
  }
}

TEST_F(TableScanTest, ExactColumnsAndViewsKeepTheirKinds) {
  Must("CREATE TABLE t(price TEXT COLLATE exact_decimal, twice AS (length(price) * 2) STORED)");
  Must("CREATE VIEW v AS SELECT twice, price FROM t");
  Fill("t", "iif(x % 100 = 0, '12345678901234567890.123', x || '.5')");
  EXPECT_EQ(ShortCut("SELECT * FROM v"), 3000);
  ExpectRowsOfSqlite("SELECT * FROM v", 3000);
}

TEST_F(TableScanTest, SqliteTakesOverAtARowThatIsLongOrLacksAColumn) {
  Must("CREATE TABLE t(id INTEGER PRIMARY KEY, a)");
  Fill("t", "x, iif(x = 2000, zeroblob(10000), x)");
  EXPECT_THAT(ShortCut("SELECT * FROM t"), testing::AllOf(testing::Gt(1000), testing::Lt(2000)));
  ExpectRowsOfSqlite("SELECT * FROM t", 3000);

  Must("CREATE TABLE named(rowid, b REAL)");
  Fill("named", "iif(x = 2000, zeroblob(10000), -x), x");
  ExpectRowsOfSqlite("SELECT b, oid, rowid AS other FROM named", 3000);

  Must("ALTER TABLE t ADD added DEFAULT 'old'");
  Must("UPDATE t SET added = 'new' WHERE id < 1000");
  EXPECT_THAT(ShortCut("SELECT added FROM t"), testing::AllOf(testing::Gt(0), testing::Lt(1000)));
  ExpectRowsOfSqlite("SELECT added FROM t", 3000);
}

TEST_F(TableScanTest, OtherStatementsAndTablesTakeNoShortCut) {
  Must("CREATE TABLE t(a, b, computed AS (a + 1))");
  Must("CREATE TABLE keyed(a PRIMARY KEY, b) WITHOUT ROWID");
  Must("CREATE TABLE named(_rowid_, b)");
  for (const char* table : {"t", "keyed", "named"}) Fill(table, "x, -x");
  EXPECT_EQ(ShortCut("SELECT b FROM t"), 3000);
  ExpectRowsOfSqlite("SELECT b FROM t", 3000);
  Must("CREATE INDEX by_b ON t(b)");
  for (const char* sql :
       {"SELECT b FROM t", "SELECT * FROM t", "SELECT a FROM t WHERE a", "SELECT a, a FROM t",
        "SELECT a, 1 FROM t", "SELECT a FROM t ORDER BY rowid DESC", "SELECT DISTINCT a FROM t",
        "SELECT a FROM t UNION ALL SELECT a FROM t", "SELECT * FROM keyed",
        "SELECT * FROM named"}) {
    EXPECT_EQ(ShortCut(sql), 0) << sql;
    ExpectRowsOfSqlite(sql, 3000);
  }
}

TEST_F(TableScanTest, TextOfAUtf16FileIsConverted) {
  ReplaceFile("PRAGMA encoding = 'UTF-16le'; CREATE TABLE t(a)");
  Fill("t", "'é' || x");
  ExpectRowsOfSqlite("SELECT * FROM t", 3000);
}

TEST_F(TableScanTest, ARowidOutOfOrderLosesNoRow) {
  ReplaceFile(absl::StrCat("CREATE TABLE t(a); ",
                           Counting("INSERT INTO t SELECT 'row' || x FROM n", 3000)));
  const int last_of_leaf =
      std::stoi(Rows("SELECT sum(ncell) FROM (SELECT ncell FROM dbstat WHERE "
                     "name = 't' AND pagetype = 'leaf' LIMIT 2)")[0]);
  ASSERT_EQ(daemon.Stop(), 0);
  std::string file = ReadWholeFile(daemon.database()).value();
  // Its rowid has two bytes, and the header of its record two more.
  file[file.find(absl::StrCat("row", last_of_leaf)) - 4] = '\xFF';
  std::ofstream(daemon.database(), std::ios::binary) << file;
  Restart();
  EXPECT_EQ(ShortCut("SELECT rowid, a FROM t"), last_of_leaf);
  ExpectRowsOfSqlite("SELECT rowid, a FROM t", 3000);
}

TEST_F(TableScanTest, ItKeepsItsSnapshotWhileTheTableChanges) {
  Must("CREATE TABLE t(a, b)");
  Fill("t", "x, printf('%0100d', x)", 100000);
  const Lines before = Streamed("SELECT * FROM t LIMIT -1");
  RowStream rows = client().Query(Sql("SELECT * FROM t"));
  ASSERT_EQ(rows.columns().size(), 2);
  Must("UPDATE t SET a = 0");
  EXPECT_TRUE(Listed(rows, &RowStream::Next) == before);
}

TEST_F(TableScanTest, PagesAndSingleRowsMayBeTakenInTurn) {
  Must("CREATE TABLE t(a)");
  Fill("t", "x", 100000);
  const auto take_all = [](auto& rows, auto next_row) {
    int64_t last = 0;
    int pages = 0;
    while (true) {
      // After each whole page, it takes the next one a row at a time.
      if (const PackedReader* page = pages % 2 == 0 ? rows.NextPage() : nullptr) {
        ASSERT_EQ(page->columns()[0].BitsAt(0), last + 1);
        last += page->count();
        ++pages;
      } else if (const v1::Row* row = std::invoke(next_row, rows)) {
        ASSERT_EQ(row->values(0).integer(), ++last);
        pages += pages % 2;
      } else {
        break;
      }
    }
    EXPECT_OK(rows.status());
    EXPECT_EQ(last, 100000);
    EXPECT_GT(pages, 2);
  };
  RowStream rows = client().Query(Sql("SELECT * FROM t"));
  take_all(rows, &RowStream::Next);
  SqlSession session = client().OpenSession();
  SqlResults results = session.Query(Sql("SELECT * FROM t"));
  ASSERT_TRUE(results.NextResult());
  take_all(results, &SqlResults::NextRow);
}

}  // namespace
}  // namespace inkwell::test
