// What a statement means, whichever RPC carries it.
#include <cmath>
#include <limits>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

enum class Route { kUnary, kPipeline, kTransact };

class StatementTest : public DaemonTest, public testing::WithParamInterface<Route> {
 protected:
  using Results = std::vector<v1::StatementResult>;

  // Runs the statements as one request and one transaction.
  absl::StatusOr<Results> Send(std::vector<v1::Statement> statements) {
    Client caller({.address = daemon.address(), .use_pipeline = GetParam() == Route::kPipeline});
    if (GetParam() == Route::kTransact) {
      ABSL_ASSIGN_OR_RETURN(const auto response, caller.BeginWrite().Commit(std::move(statements)));
      return Results(std::from_range, response.results());
    }
    v1::ExecuteRequest request;
    request.mutable_statements()->Add(statements.begin(), statements.end());
    ABSL_ASSIGN_OR_RETURN(const auto response, caller.Execute(request));
    return Results(std::from_range, response.results());
  }

  v1::StatementResult Result(const v1::Statement& statement) {
    const auto results = Send({statement});
    EXPECT_OK(results) << statement.sql();
    return results.ok() ? results->at(0) : v1::StatementResult();
  }
  Lines Read(const v1::Statement& statement) { return ToLines(Result(statement)); }

  // The statement fails its request, and the insert before it leaves nothing.
  void ExpectRefused(const v1::Statement& statement, Code code, std::string_view reason) {
    EXPECT_THAT(Send({InsertTag("undone"), statement}), Fails(code, reason))
        << statement.DebugString();
    EXPECT_THAT(Rows("SELECT tag FROM item WHERE tag = 'undone'"), IsEmpty());
  }
};

constexpr const char* kRouteNames[] = {"Unary", "Pipeline", "Transact"};
INSTANTIATE_TEST_SUITE_P(, StatementTest,
                         testing::Values(Route::kUnary, Route::kPipeline, Route::kTransact),
                         [](const auto& route) { return kRouteNames[route.index]; });

TEST_P(StatementTest, ValuesComeBackExactly) {
  using Limits = std::numeric_limits<int64_t>;
  const std::string_view with_nul("a\0b", 3);
  for (const v1::Value& value :
       {ToValue(9007199254740993), ToValue(Limits::min()), ToValue(Limits::max()), ToValue(0.1),
        ToValue(5e-324), ToValue(-INFINITY), ToValue(""), ToValue("żółw 🐢"), ToValue(with_nul),
        ToValue(Blob("")), ToValue(Blob(with_nul)), ToValue(nullptr)}) {
    const auto stored = Result(Sql("INSERT INTO item(body) VALUES (?1) RETURNING body", value));
    ASSERT_EQ(stored.rows_size(), 1);
    EXPECT_EQ(stored.rows(0).values(0).DebugString(), value.DebugString());
  }
}

TEST_P(StatementTest, EmptyNullAndAbsentValuesDiffer) {
  EXPECT_THAT(Read(Sql("SELECT typeof(?1)", Blob(""))), ElementsAre("blob"));
  EXPECT_THAT(Read(Sql("SELECT typeof(?1)", "")), ElementsAre("text"));
  EXPECT_THAT(Read(Sql("SELECT typeof(?1)", nullptr)), ElementsAre("null"));
  ExpectRefused(Sql("SELECT typeof(?1)", v1::Value()), Code::kInvalidArgument, "INVALID_VALUE");
  ExpectRefused(Sql("SELECT typeof(?1)", std::nan("")), Code::kInvalidArgument, "INVALID_VALUE");
}

TEST_P(StatementTest, MalformedTextIsMarkedAndBreaksNoMessage) {
  const auto result = Result(Sql("SELECT CAST(x'61C328' AS TEXT)"));
  ASSERT_EQ(result.rows_size(), 1);
  EXPECT_EQ(result.rows(0).values(0).malformed_text(), "a\xC3(");
  ExpectRefused(Sql("SELECT ?1", result.rows(0).values(0)), Code::kInvalidArgument,
                "INVALID_VALUE");

  const absl::Status error =
      Send({Sql("SELECT json_extract('{}', CAST(x'61C328' AS TEXT))")}).status();
  EXPECT_THAT(error, FailsSaying(Code::kInvalidArgument, "JSON path"));
  EXPECT_TRUE(IsUtf8(error.message()));
}

TEST_P(StatementTest, SqlHoldsExactlyOneStatement) {
  using namespace std::string_view_literals;
  for (const std::string_view sql :
       {"INSERT INTO item(tag) VALUES ('a'); INSERT INTO item(tag) VALUES ('b')"sv,
        "SELECT 1; nonsense"sv, "SELECT 1\0; DROP TABLE item"sv, "-- only a comment"sv, " ; "sv,
        ""sv, "SELEC 1"sv}) {
    ExpectRefused(Sql(sql), Code::kInvalidArgument, "INVALID_SQL");
  }
  ExpectRefused(v1::Statement(), Code::kInvalidArgument, "INVALID_REQUEST");
  EXPECT_THAT(Tags(), IsEmpty());
  EXPECT_THAT(Read(Sql("SELECT ';'; -- note")), ElementsAre(";"));
}

TEST_P(StatementTest, ParametersBindByNameOrPosition) {
  EXPECT_THAT(Read(Sql("SELECT :a, $b, @c, :a", Named("c", 3), Named("$b", 2), Named("a", 1))),
              ElementsAre("1|2|3|1"));
  EXPECT_THAT(Read(Sql("SELECT ?2, ?1", "x", 2.5)), ElementsAre("2.5|x"));
  EXPECT_THAT(Read(Sql("SELECT :a, ?", 1, 2)), ElementsAre("1|2"));
}

TEST_P(StatementTest, ABindingMustBeCompleteAndUnambiguous) {
  EXPECT_THAT(Read(Sql("SELECT :a, :b", 1, 2)), ElementsAre("1|2"));
  for (const v1::Statement& statement : {
           Sql("SELECT :a, :b"),
           Sql("SELECT :a, :b", 1),
           Sql("SELECT :a, :b", 1, 2, 3),
           Sql("SELECT :a, :b", Named("a", 1)),
           Sql("SELECT :a, :b", Named("a", 1), Named(":a", 2)),
           Sql("SELECT :a", Named("a", 1), Named("a", 1)),
           Sql("SELECT :a", Named("a", 1), Named("unknown", 2)),
           Sql("SELECT :a", Named("a", 1), 1),
           Sql("SELECT :a", 1, BatchRow(1)),
           Sql("INSERT INTO item(tag) VALUES (?1)", BatchRow("a"), BatchRow()),
       }) {
    ExpectRefused(statement, Code::kInvalidArgument, "INVALID_BINDING");
  }
  EXPECT_THAT(Send({Sql("SELECT :price", Named("prize", 1))}),
              FailsSaying(Code::kInvalidArgument, "prize"));
}

TEST_P(StatementTest, BindingsHoldForEveryRowOfABatch) {
  Must("CREATE TABLE price(day, payload, source)");
  constexpr char kInsert[] = "INSERT INTO price VALUES (?, :payload, :source)";
  const v1::Binding source = Named("source", DecimalValue("1.50"));
  for (const int size : {0, 2, 300}) {
    std::vector<v1::Row> days;
    for (int day = 1; day <= size; ++day) days.push_back(BatchRow(day));
    const auto results =
        Send({Sql("DELETE FROM price"), Sql("SELECT 'p'"),
              Sql(kInsert, Named("payload", ResultOf(1)), source, days, ExpectRows(size))});
    ASSERT_OK(results);
    EXPECT_EQ(Rows("SELECT count(DISTINCT day) FROM price WHERE payload = 'p' AND source = '1.50'"),
              Lines{absl::StrCat(size)});
  }
  EXPECT_THAT(Read(Sql("SELECT :a, :b, :c", Named("b", 0), BatchRow(1, 2), BatchRow(3, 4))),
              ElementsAre("1|0|2", "3|0|4"));
  for (const v1::Statement& statement :
       {Sql(kInsert, source, BatchRow(1)), Sql(kInsert, source, BatchRow(1, 2, 3)),
        Sql(kInsert, Named("unknown", 1), std::vector<v1::Row>())}) {
    ExpectRefused(statement, Code::kInvalidArgument, "INVALID_BINDING");
  }
}

TEST_P(StatementTest, AnEmptyBatchRunsNothing) {
  const std::vector<v1::Row> none;
  constexpr char kInsert[] = "INSERT INTO item(tag) VALUES (?1) RETURNING id";
  const auto results = Send({InsertTag("a"), Sql(kInsert, none), Sql("DELETE FROM item", none),
                             Sql("SELECT ?1", none), Sql("SELECT changes()")});
  ASSERT_OK(results);
  for (const int empty : {1, 2, 3}) {
    EXPECT_EQ(results->at(empty).rows_changed(), 0U);
    EXPECT_FALSE(results->at(empty).has_last_insert_rowid());
    EXPECT_THAT(results->at(empty).rows(), IsEmpty());
  }
  EXPECT_THAT(results->at(1).columns(), SizeIs(1));
  EXPECT_THAT(ToLines(results->at(4)), ElementsAre("0"));
  EXPECT_THAT(Tags(), ElementsAre("a"));

  ExpectRefused(Sql(kInsert, none, ExpectRows(1)), Code::kFailedPrecondition, "EXPECTATION_FAILED");
  ExpectRefused(Sql(kInsert, none, "b"), Code::kInvalidArgument, "INVALID_BINDING");
  ExpectRefused(Sql("DELETE FROM missing", none), Code::kInvalidArgument, "INVALID_SQL");
  EXPECT_THAT(Send({Sql(kInsert)}), FailsSaying(Code::kInvalidArgument, "`is_batch`"));
}

TEST_P(StatementTest, AChangeOfSchemaHasNoColumns) {
  Must("CREATE TABLE z(a, b)");
  Must("INSERT INTO z VALUES (1, NULL)");
  for (const char* change :
       {"ALTER COLUMN a SET NOT NULL", "ALTER COLUMN a DROP NOT NULL", "ADD c CHECK (c > 0)",
        "ADD d AS (a) NOT NULL", "ADD CONSTRAINT positive CHECK (a > 0)",
        "DROP CONSTRAINT positive", "RENAME c TO e", "DROP d"}) {
    const v1::Statement alter = Sql(absl::StrCat("ALTER TABLE z ", change));
    EXPECT_THAT(client().Describe(alter).value().columns(), IsEmpty()) << change;
    EXPECT_THAT(Result(alter).columns(), IsEmpty()) << change;
  }
  ExpectRefused(Sql("ALTER TABLE z ALTER COLUMN b SET NOT NULL"), Code::kFailedPrecondition,
                "CONSTRAINT_VIOLATION");
}

TEST_P(StatementTest, ABatchRunsOnceForEachRowOrNotAtAll) {
  constexpr char kInsert[] = "INSERT INTO item(tag) VALUES (?1) RETURNING id";
  const auto result = Result(Sql(kInsert, BatchRow("a"), BatchRow("b"), BatchRow("c")));
  EXPECT_EQ(result.rows_changed(), 3U);
  EXPECT_THAT(ToLines(result), ElementsAre("1", "2", "3"));
  ExpectRefused(Sql(kInsert, BatchRow("d"), BatchRow("a")), Code::kAlreadyExists,
                "UNIQUE_VIOLATION");
  EXPECT_THAT(Tags(), ElementsAre("a", "b", "c"));
}

TEST_P(StatementTest, AStatementCanUseAnEarlierResult) {
  ASSERT_OK(Send({Sql("INSERT INTO item(id, tag) VALUES (41, 'parent') RETURNING tag, id"),
                  Sql("INSERT INTO item(id, tag) VALUES (:id + 1, 'of ' || :tag)",
                      Named("id", ResultOf(0, 1)), Named("tag", ResultOf(0, 0)))}));
  EXPECT_THAT(Rows("SELECT id, tag FROM item"),
              testing::UnorderedElementsAre("41|parent", "42|of parent"));
}

TEST_P(StatementTest, AReferenceToNoCellFailsTheRequest) {
  for (const v1::ResultRef& cell : {ResultOf(1, 1), ResultOf(2), ResultOf(UINT32_MAX)}) {
    EXPECT_THAT(Send({InsertTag("a"), Sql("SELECT 1"), Sql("SELECT :x", Named("x", cell))}),
                Fails(Code::kInvalidArgument, "INVALID_BINDING"));
  }
  EXPECT_THAT(
      Send({InsertTag("a"), Sql("SELECT 1 WHERE 0"), Sql("SELECT :x", Named("x", ResultOf(1)))}),
      Fails(Code::kInvalidArgument, "INVALID_BINDING"));
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_P(StatementTest, AStatementSeesTheSchemaThatItsRequestMade) {
  const auto results = Send({Sql("CREATE TABLE fresh(x)"), Sql("INSERT INTO fresh VALUES (1)"),
                             Sql("SELECT x FROM fresh")});
  ASSERT_OK(results);
  EXPECT_THAT(ToLines(results->at(2)), ElementsAre("1"));
}

TEST_P(StatementTest, ColumnsFollowAChangedSchema) {
  MustExecute(InsertTag("a"));
  EXPECT_THAT(Result(Sql("SELECT * FROM item")).columns(), SizeIs(3));
  Must("ALTER TABLE item ADD COLUMN price REAL DEFAULT 1.5");
  const auto result = Result(Sql("SELECT * FROM item"));
  ASSERT_THAT(result.columns(), SizeIs(4));
  EXPECT_EQ(result.columns(3).name(), "price");
  EXPECT_EQ(result.columns(3).declared_type(), "REAL");
  EXPECT_THAT(ToLines(result), ElementsAre("1|a|NULL|1.5"));
}

TEST_P(StatementTest, AFailedExpectationLeavesNothing) {
  Must("INSERT INTO item(tag) VALUES ('a'), ('b')", ExpectRows(2));
  ExpectRefused(Sql("UPDATE item SET body = 1 WHERE tag = 'c'", ExpectRows(1)),
                Code::kFailedPrecondition, "EXPECTATION_FAILED");
  ExpectRefused(Sql("DELETE FROM item", ExpectRows(0, 1)), Code::kFailedPrecondition,
                "EXPECTATION_FAILED");
  ExpectRefused(Sql("SELECT * FROM item", ExpectRows(0)), Code::kFailedPrecondition,
                "EXPECTATION_FAILED");
  EXPECT_THAT(Read(Sql("SELECT tag FROM item ORDER BY id", ExpectRows(1, std::nullopt))),
              ElementsAre("a", "b"));
}

TEST_P(StatementTest, CountersDescribeOnlyTheirOwnStatement) {
  Must("CREATE TABLE pair(k PRIMARY KEY) WITHOUT ROWID");
  const auto results =
      Send({Sql("INSERT INTO item(id) VALUES (5), (7)"), Sql("SELECT 1"), Sql("CREATE TABLE t(x)"),
            Sql("UPDATE item SET body = 1"), Sql("INSERT OR IGNORE INTO item(id) VALUES (7)"),
            Sql("INSERT INTO item(id) VALUES (7) ON CONFLICT DO UPDATE SET body = 2"),
            Sql("INSERT INTO pair VALUES (1)"), Sql("REPLACE INTO item(id) VALUES (7)"),
            Sql("INSERT INTO item(id) VALUES (0)")});
  ASSERT_OK(results);
  Lines counters;
  for (const v1::StatementResult& result : *results) {
    counters.push_back(absl::StrCat(result.rows_changed()));
    if (result.has_last_insert_rowid()) {
      absl::StrAppend(&counters.back(), " at ", result.last_insert_rowid());
    }
  }
  EXPECT_THAT(counters, ElementsAre("2 at 7", "0", "0", "2", "0", "1", "1", "1 at 7", "1 at 0"));
}

TEST_P(StatementTest, ConnectionStateStartsAtZeroInEachRequest) {
  Must("INSERT INTO item(id) VALUES (5), (7)");
  const v1::Statement state = Sql("SELECT changes(), total_changes(), last_insert_rowid()");
  const auto results = Send({state, Sql("INSERT INTO item(id) VALUES (9)"), state});
  ASSERT_OK(results);
  EXPECT_THAT(ToLines(results->at(0)), ElementsAre("0|0|0"));
  EXPECT_THAT(ToLines(results->at(2)), ElementsAre("1|1|9"));
}

TEST_P(StatementTest, AConstraintErrorNamesItsCauseAndStatement) {
  Must("CREATE TABLE child(parent NOT NULL REFERENCES item CHECK (parent > 0))");
  for (const char* value : {"NULL", "-1", "99"}) {
    ExpectRefused(Sql(absl::StrCat("INSERT INTO child VALUES (", value, ")")),
                  Code::kFailedPrecondition, "CONSTRAINT_VIOLATION");
  }
  const absl::Status status = Send({InsertTag("a"), InsertTag("a")}).status();
  EXPECT_THAT(status, FailsSaying(Code::kAlreadyExists, "item.tag"));
  const v1::Error error = ToError(status);
  EXPECT_EQ(error.sqlite_code(), 2067);  // SQLITE_CONSTRAINT_UNIQUE
  EXPECT_THAT(error.metadata(), testing::Contains(testing::Pair("statement", "1")));
}

TEST_P(StatementTest, AResultOverTheLimitRollsItsWriteBack) {
  Must(Counting("INSERT INTO item(id) SELECT x FROM n", 2000));
  Restart({"--max-response-size", "4KiB"});
  ExpectRefused(Sql("UPDATE item SET body = x'01' RETURNING id"), Code::kResourceExhausted,
                "RESPONSE_TOO_LARGE");
  EXPECT_THAT(Rows("SELECT count(body) FROM item"), ElementsAre("0"));
  EXPECT_EQ(Result(Sql("UPDATE item SET body = x'01'")).rows_changed(), 2000U);
}

TEST_P(StatementTest, WhatIsOverALimitIsRefused) {
  Restart({"--max-sql-size", "4KiB", "--max-value-size", "64KiB", "--max-request-size", "1MiB"});
  const std::string large(60 << 10, 'x');
  ExpectRefused(Sql("SELECT 1 -- " + large), Code::kResourceExhausted, "SQL_TOO_LARGE");
  ExpectRefused(Sql("SELECT length(?1)", large + large), Code::kResourceExhausted,
                "VALUE_TOO_LARGE");
  ExpectRefused(Sql("SELECT length(randomblob(100000))"), Code::kResourceExhausted,
                "VALUE_TOO_LARGE");
  v1::Statement batch = Sql("INSERT INTO item(body) VALUES (?1)");
  for (int i = 0; i < 20; ++i) AddPart(batch, BatchRow(large));
  EXPECT_THAT(Send({batch}), Fails(Code::kResourceExhausted));
  EXPECT_THAT(Read(Sql("SELECT length(?1)", large)), ElementsAre("61440"));
}

}  // namespace
}  // namespace inkwell::test
