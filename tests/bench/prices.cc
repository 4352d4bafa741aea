// A million prices: their exact sum, and the latest of each symbol.
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/substitute.h>

#include "tests/bench/prepared_form.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

constexpr int64_t kPriceRows = 1'000'000;
constexpr int64_t kSymbols = 1000;

// Each symbol has a price at each of 500 times, and a correction of each.
absl::Status LoadPrices(Database& database, int64_t rows) {
  ABSL_RETURN_IF_ERROR(database.CreateTable(
      "quote",
      absl::StrCat("symbol TEXT NOT NULL, ticks BIGINT NOT NULL, revision BIGINT NOT NULL, "
                   "price ",
                   database.decimal_type(), " NOT NULL")));
  return database.Fill("quote", rows,
                       absl::Substitute("'S' || (n % $0), n / $0 / 2, n / $0 % 2, "
                                        "CAST((n % 997) || '.' || (10 + n % 89) AS $1)",
                                        kSymbols, database.decimal_type()));
}

class DecimalSumWorkload final : public Workload {
 public:
  explicit DecimalSumWorkload(int64_t rows) : rows_(rows) {
    int64_t cents = 0;
    for (int64_t n = 0; n < rows_; ++n) cents += n % 997 * 100 + 10 + n % 89;
    total_ = absl::StrFormat("%d.%02d", cents / 100, cents % 100);
  }

  absl::Status Load(Database& database) override { return LoadPrices(database, rows_); }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    return RunInTurn({time}, [&](int64_t) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const auto response, inkwell.client().Execute(ReadRequest(Sql(kSum))));
      return Check(response.results(0).rows(0).values(0).text());
    });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const auto sum = [this](PgConnection& connection, int64_t) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const PgResult result, RunPrepared(connection));
      return Check(PQgetvalue(result.get(), 0, 0));
    };
    return WithAnyWorkers(postgres, "sum(numeric)", "SELECT sum(price) FROM quote", sum);
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    return RunInTurn({time}, [&](int64_t) -> absl::Status {
      std::string sum;
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kSum, {}, [&](SqliteRow row) { sum = row.text(0); }));
      return Check(sum);
    });
  }

 private:
  static constexpr char kSum[] = "SELECT decimal_sum(price) FROM quote";

  absl::Status Check(std::string_view sum) const {
    if (sum == total_) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("the sum is ", sum, " but should be ", total_));
  }

  const int64_t rows_;
  std::string total_;
};

struct HandWritten {
  const char* name;
  std::string sql;  // $0 is the time.
};

std::vector<HandWritten> LatestPriceByHand() {
  // Of each row of `symbols`.
  const std::string seek = R"(
      SELECT id, quote.symbol, price FROM symbols CROSS JOIN quote
      WHERE id = (SELECT id FROM quote WHERE symbol = symbols.symbol AND ticks <= $0
                  ORDER BY ticks DESC, revision DESC, id DESC LIMIT 1))";
  return {
      {"window", R"(
          SELECT id, symbol, price FROM (
            SELECT id, symbol, price, row_number() OVER (
              PARTITION BY symbol ORDER BY ticks DESC, revision DESC, id DESC) AS place
            FROM quote WHERE ticks <= $0) AS ranked
          WHERE place = 1)"},
      {"GROUP BY with max", R"(
          WITH latest AS (SELECT symbol, max(ticks) AS ticks FROM quote WHERE ticks <= $0
                          GROUP BY symbol)
          SELECT id, quote.symbol, price FROM latest CROSS JOIN quote
          WHERE id = (SELECT id FROM quote WHERE symbol = latest.symbol AND ticks = latest.ticks
                      ORDER BY revision DESC, id DESC LIMIT 1))"},
      {"DISTINCT, then a seek for each symbol",
       "WITH symbols AS (SELECT DISTINCT symbol FROM quote)" + seek},
      {"recursive skip scan, then a seek for each symbol", R"(
          WITH RECURSIVE symbols(symbol) AS (
            SELECT min(symbol) FROM quote
            UNION ALL
            SELECT (SELECT min(symbol) FROM quote WHERE symbol > symbols.symbol)
            FROM symbols WHERE symbol IS NOT NULL))" + seek},
  };
}

class LatestPriceWorkload final : public Workload {
 public:
  absl::Status Load(Database& database) override {
    ABSL_RETURN_IF_ERROR(LoadPrices(database, kPriceRows));
    ABSL_RETURN_IF_ERROR(database.Run(
        "CREATE INDEX quote_by_time ON quote(symbol, ticks DESC, revision DESC, id DESC)"));
    return database.Run("ANALYZE");
  }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const v1::RelationQuery query = LatestPriceTree();
    return RunInTurn({time}, [&](int64_t number) {
      return CheckRows(number, inkwell.client().RunRelation(
                                   rel::RunRequest(query, {Named("t", TimeOf(number))})));
    });
  }

  std::vector<Form> BaselineForms(InkwellDatabase& inkwell) override {
    std::vector<Form> forms;
    for (const HandWritten& form : LatestPriceByHand()) {
      forms.emplace_back(
          form.name, [&inkwell, sql = absl::Substitute(form.sql, "?1")](Seconds time) {
            return RunInTurn({time}, [&](int64_t number) {
              return CheckRows(number, inkwell.client().Query(Sql(sql, TimeOf(number))));
            });
          });
    }
    return forms;
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    std::vector<HandWritten> by_hand = LatestPriceByHand();
    by_hand.emplace_back("DISTINCT ON", R"(
        SELECT DISTINCT ON (symbol) id, symbol, price FROM quote WHERE ticks <= $0
        ORDER BY symbol, ticks DESC, revision DESC, id DESC)");
    std::vector<Form> forms;
    forms.reserve(by_hand.size());
    for (const HandWritten& form : by_hand) {
      forms.push_back(PreparedForm(postgres, form.name, "SET random_page_cost = 1.1",
                                   absl::Substitute(form.sql, "$1"), AskPostgres));
    }
    return forms;
  }

 private:
  static v1::RelationQuery LatestPriceTree() {
    const v1::Relation quotes = rel::Table("q", "quote",
                                           {rel::Required("id", v1::SCALAR_KIND_INT64),
                                            rel::Required("symbol", v1::SCALAR_KIND_STRING),
                                            rel::Required("ticks", v1::SCALAR_KIND_INT64),
                                            rel::Required("revision", v1::SCALAR_KIND_INT64),
                                            rel::Required("price", v1::SCALAR_KIND_DECIMAL)},
                                           {"id"});
    v1::RelationQuery query = rel::Query(
        rel::Representative(rel::Filter(quotes, rel::Le(rel::Field("ticks"), rel::Param("t"))),
                            {rel::Field("symbol")},
                            {rel::Desc(rel::Field("ticks")), rel::Desc(rel::Field("revision")),
                             rel::Desc(rel::Field("id"))}),
        {ContractFor("t", v1::SCALAR_KIND_INT64)});
    for (const char* field : {"id", "symbol", "price"}) query.add_fields(field);
    return query;
  }

  static int64_t TimeOf(int64_t number) { return 200 + Scatter(number, 100); }

  // The corrections of one time have consecutive ids.
  static absl::Status CheckIds(int64_t number, int64_t sum) {
    const int64_t first = (2 * TimeOf(number) + 1) * kSymbols;
    return ExpectEqual("the sum of the ids", sum, kSymbols * first + kSymbols * (kSymbols - 1) / 2);
  }

  static absl::Status CheckRows(int64_t number, RowStream&& rows) {
    int64_t sum = 0;
    for (const v1::Row& row : rows) sum += row.values(0).integer();
    ABSL_RETURN_IF_ERROR(rows.status());
    return CheckIds(number, sum);
  }

  static absl::Status AskPostgres(PgConnection& connection, int64_t number) {
    const std::string time = absl::StrCat(TimeOf(number));
    ABSL_ASSIGN_OR_RETURN(const PgResult result, RunPrepared(connection, {time.c_str()}));
    int64_t sum = 0;
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      if (int64_t id = 0; absl::SimpleAtoi(PQgetvalue(result.get(), row, 0), &id)) sum += id;
    }
    return CheckIds(number, sum);
  }
};

}  // namespace

std::unique_ptr<Workload> DecimalSums(int scale) {
  return std::make_unique<DecimalSumWorkload>(kPriceRows * scale);
}
std::unique_ptr<Workload> LatestPrices() { return std::make_unique<LatestPriceWorkload>(); }

}  // namespace inkwell::bench
