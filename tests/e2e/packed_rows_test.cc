// Packed rows say what ordinary rows say, in results and in batches.
#include <random>

#include "tests/support/fixture.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using namespace std::string_literals;

// Byte for byte, so that kinds and the sign of a zero count.
Lines Exactly(const v1::StatementResult& result) {
  Lines rows;
  for (const v1::Row& row : result.rows()) rows.push_back(row.SerializeAsString());
  const absl::StatusOr<PackedReader> packed = PackedReader::Open(result.packed_rows());
  EXPECT_OK(packed);
  v1::Row row;
  for (int i = 0; packed.ok() && i < packed->count(); ++i) {
    packed->Read(i, row);
    rows.push_back(row.SerializeAsString());
  }
  return rows;
}

class PackedRowsTest : public DaemonTest {
 protected:
  v1::Value AnyValue(size_t kind) {
    switch (kind % 9) {
      case 0:
        return ToValue(nullptr);
      case 1:
        return ToValue(static_cast<int64_t>(random_()));
      case 2:
        return ToValue(static_cast<double>(random_() % 7) / -3);
      case 3:
        return ToValue(std::string(random_() % 300, 'x') + (random_() % 2 == 0 ? "é\0"s : ""));
      case 4:
        return ToValue(Blob(std::string(random_() % 3, '\xFF')));
      case 5:
        return DecimalValue("12.50");
      case 6:
        return ToValue(random_() % 2 == 0);
      case 7:
        return InstantValue("2027-01-02T03:04:05+01:00");
      default:
        return DateValue("2027-01-02");
    }
  }

  // Mostly of one kind, with stretches of NULL and the odd stranger.
  std::vector<v1::Value> AnyColumn(size_t rows) {
    const size_t usual = random_();
    const size_t leading_nulls = random_() % 3 == 0 ? random_() % rows : 0;
    const size_t null_one_in = 1 + random_() % 40;
    const size_t stranger_one_in = 1 + random_() % (2 * rows);
    std::vector<v1::Value> values;
    for (size_t row = 0; row < rows; ++row) {
      const bool null = row < leading_nulls || random_() % null_one_in == 0;
      values.push_back(AnyValue(null ? 0 : random_() % stranger_one_in == 0 ? random_() : usual));
    }
    return values;
  }

  absl::Status Insert(const v1::PackedRows& rows) {
    v1::Statement insert = Sql("INSERT INTO item(tag) VALUES (?1)");
    *insert.mutable_packed_batch() = rows;
    return client().Execute(insert).status();
  }

  std::mt19937_64 random_{TrialSeed()};
};

TEST_F(PackedRowsTest, EveryWayInAndOutAgreesWithOrdinaryRows) {
  Must("CREATE TABLE plain(a, b, c)");
  Must("CREATE TABLE packed(a, b, c)");
  SqlSession session = client().OpenSession();
  for (const size_t count : {1, 2, 7, 8, 9, 64, 249, 250, 251, 3000, 5, 17, 33, 900}) {
    SCOPED_TRACE(count);
    const auto a = AnyColumn(count), b = AnyColumn(count), c = AnyColumn(count);
    std::vector<v1::Row> plain;
    PackedBatch packed;
    for (size_t i = 0; i < count; ++i) {
      plain.push_back(BatchRow(a[i], b[i], c[i]));
      packed.Add(a[i], b[i], c[i]);
    }
    Must("INSERT INTO plain VALUES (?1, ?2, ?3)", std::move(plain));
    EXPECT_EQ(Must("INSERT INTO packed VALUES (?1, ?2, ?3)", std::move(packed)).rows_changed(),
              count);

    const Lines expected = Exactly(Must("SELECT * FROM plain"));
    const v1::StatementResult result = Must("SELECT * FROM packed", PackRows());
    EXPECT_EQ(result.rows_size(), 0);
    EXPECT_EQ(Exactly(result), expected);

    Lines streamed;
    RowStream rows = client().Query(Sql("SELECT * FROM packed"));
    for (const v1::Row& row : rows) streamed.push_back(row.SerializeAsString());
    EXPECT_OK(rows.status());
    EXPECT_EQ(streamed, expected);

    Lines paged;
    SqlResults results = session.Query(Sql("SELECT * FROM packed; DELETE FROM packed"));
    while (results.NextResult()) {
      while (const v1::Row* row = results.NextRow()) paged.push_back(row->SerializeAsString());
    }
    EXPECT_OK(results.status());
    EXPECT_EQ(paged, expected);
    Must("DELETE FROM plain");
  }
}

TEST_F(PackedRowsTest, AColumnOfOneKindHasArrowsBuffers) {
  const v1::PackedRows rows =
      Must("VALUES (NULL, 'é', NULL, 1), (-2, NULL, NULL, 'x'), (3, 'yz', NULL, NULL)", PackRows())
          .packed_rows();
  ASSERT_EQ(rows.columns_size(), 4);
  EXPECT_EQ(rows.count(), 3);
  EXPECT_EQ(rows.columns(0).form(), v1::PackedColumn::FORM_INTEGER);
  EXPECT_EQ(rows.columns(0).validity()[0] & 7, 0b110);
  EXPECT_EQ(rows.columns(0).data(),
            std::string(8, '\0') + '\xFE' + std::string(7, '\xFF') + '\3' + std::string(7, '\0'));
  EXPECT_EQ(rows.columns(1).form(), v1::PackedColumn::FORM_TEXT);
  EXPECT_EQ(rows.columns(1).offsets(), "\0\0\0\0\2\0\0\0\2\0\0\0\4\0\0\0"s);
  EXPECT_EQ(rows.columns(1).data(), "éyz");
  EXPECT_EQ(rows.columns(2).form(), v1::PackedColumn::FORM_NULL);
  EXPECT_EQ(rows.columns(3).form(), v1::PackedColumn::FORM_MIXED);
}

TEST_F(PackedRowsTest, ContractsAndMalformedTextKeepTheirKinds) {
  constexpr char kSql[] = "SELECT '1.50' price, 1 flag, CAST(x'FF' AS TEXT) broken";
  const v1::Contract price = ContractFor("price", v1::SCALAR_KIND_DECIMAL);
  const v1::Contract flag = ContractFor("flag", v1::SCALAR_KIND_BOOL);
  const v1::StatementResult packed = Must(kSql, price, flag, PackRows());
  EXPECT_EQ(packed.packed_rows().columns(0).form(), v1::PackedColumn::FORM_DECIMAL);
  EXPECT_EQ(Exactly(packed), Exactly(Must(kSql, price, flag)));
}

TEST_F(PackedRowsTest, AReferenceReachesAPackedResultAndAKeyReplaysIt) {
  v1::ExecuteRequest request =
      Request(Sql("SELECT 'a text too long to be kept inline', 2", PackRows()),
              Sql("INSERT INTO item(tag) VALUES (:tag || :n)", Named("tag", ResultOf(0)),
                  Named("n", ResultOf(0, 1))));
  request.set_idempotency_key("k");
  const v1::ExecuteResponse first = client().Execute(request).value();
  const v1::ExecuteResponse again = client().Execute(request).value();
  EXPECT_TRUE(again.replayed());
  EXPECT_EQ(Exactly(again.results(0)), Exactly(first.results(0)));
  EXPECT_THAT(Tags(), ElementsAre("a text too long to be kept inline2"));
}

TEST_F(PackedRowsTest, AnEmptyBatchRunsNothingAndABadRowIsNamed) {
  EXPECT_EQ(Must("INSERT INTO item(tag) VALUES (?1)", PackedBatch()).rows_changed(), 0);
  PackedBatch twice;
  for (const char* tag : {"a", "b", "a"}) twice.Add(tag);
  EXPECT_THAT(Try("INSERT INTO item(tag) VALUES (?1)", twice).status().message(),
              testing::HasSubstr("batch row 2"));
  PackedBatch ragged;
  ragged.Add("a");
  ragged.Add("b", 2);
  EXPECT_THAT(Try("INSERT INTO item(tag) VALUES (?1)", ragged),
              FailsSaying(Code::kInvalidArgument, "differ in width"));
  EXPECT_THAT(Tags(), testing::IsEmpty());
}

TEST_F(PackedRowsTest, MalformedBuffersAreRefusedWithTheirCause) {
  v1::PackedRows good;
  good.set_count(2);
  v1::PackedColumn& column = *good.add_columns();
  column.set_form(v1::PackedColumn::FORM_TEXT);
  column.set_offsets("\0\0\0\0\2\0\0\0\3\0\0\0"s);
  column.set_data("éz");
  const std::pair<const char*, void (*)(v1::PackedColumn&)> faults[] = {
      {"is not a known one", [](auto& bad) { bad.clear_form(); }},
      {"`validity` has 2 bytes", [](auto& bad) { bad.set_validity("ab"); }},
      {"`offsets` has 8 bytes", [](auto& bad) { bad.mutable_offsets()->resize(8); }},
      {"offset 2 lies", [](auto& bad) { (*bad.mutable_offsets())[8] = 4; }},
      {"offset 2 lies", [](auto& bad) { (*bad.mutable_offsets())[8] = 1; }},
      {"offset 1 lies", [](auto& bad) { (*bad.mutable_offsets())[7] = '\x80'; }},
      {"row 0 is not valid UTF-8", [](auto& bad) { (*bad.mutable_offsets())[4] = 1; }},
      {"row 1 is not valid UTF-8", [](auto& bad) { bad.set_data("ab\xFF"); }},
      {"not a well-formed Value", [](auto& bad) { bad.set_form(v1::PackedColumn::FORM_MIXED); }},
      {"`data` has 3 bytes, and must have 16", [](auto& bad) {
         bad.set_form(v1::PackedColumn::FORM_INTEGER);
         bad.clear_offsets();
       }}};
  for (const auto& [cause, spoil] : faults) {
    v1::PackedRows bad = good;
    spoil(*bad.mutable_columns(0));
    EXPECT_THAT(Insert(bad), FailsSaying(Code::kInvalidArgument, cause));
  }
  EXPECT_OK(Insert(good));
  EXPECT_THAT(Tags(), ElementsAre("é", "z"));
}

}  // namespace
}  // namespace inkwell::test
