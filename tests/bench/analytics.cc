// The queries of docs/guides/analytics.md, as that page has them, on 1,000 prices of each of 500
// symbols.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/substitute.h>

#include "base/file.h"
#include "tests/bench/prepared_form.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

struct AnalyticsQuery {
  const char* name;
  const char* on_postgres;
};

constexpr AnalyticsQuery kAnalyticsQueries[] = {
    {"latest price of 500 symbols", R"(
        SELECT symbol, (SELECT close FROM price WHERE symbol = listing.symbol
                        AND at <= '2027-03-15T15:00:00Z' ORDER BY at DESC LIMIT 1)
        FROM listing ORDER BY symbol)"},
    {"VWAP of 500,000 prices", R"(
        SELECT symbol, round(sum(close * volume) / sum(volume), 4)
        FROM price GROUP BY symbol ORDER BY symbol)"},
    {"percent change of 1,000 prices", R"(
        SELECT close, round((close - before) * 100 / before, 2)
        FROM (SELECT at, close, lag(close) OVER (ORDER BY at) AS before FROM price
              WHERE symbol = 'ACME') ORDER BY at)"},
    {"moving average of 1,000 prices", R"(
        SELECT close, round(avg(close) OVER (ORDER BY at ROWS 2 PRECEDING), 2)
        FROM price WHERE symbol = 'ACME' ORDER BY at)"},
    {"top movers of 500 symbols", R"(
        WITH ends AS MATERIALIZED (
          SELECT symbol,
            (SELECT close FROM price WHERE symbol = listing.symbol ORDER BY at LIMIT 1) AS earliest,
            (SELECT close FROM price WHERE symbol = listing.symbol ORDER BY at DESC LIMIT 1) AS latest
          FROM listing)
        SELECT * FROM (SELECT symbol, round((latest - earliest) * 100 / earliest, 2) AS percent FROM ends)
        ORDER BY abs(percent) DESC, symbol LIMIT 10)"},
    {"daily bars of 500,000 prices", R"(
        SELECT symbol, day, (SELECT close FROM price WHERE symbol = bar.symbol AND at = opened),
               high, low, (SELECT close FROM price WHERE symbol = bar.symbol AND at = closed), volume
        FROM (SELECT symbol, (at AT TIME ZONE 'America/New_York')::date AS day, min(at) AS opened,
                     max(at) AS closed, max(close) AS high, min(close) AS low, sum(volume) AS volume
              FROM price GROUP BY 1, 2) AS bar
        ORDER BY symbol, day)"},
};

constexpr char kPostgresSchema[] = R"(
    CREATE TABLE listing (symbol text COLLATE "C" PRIMARY KEY);
    CREATE TABLE price (symbol text COLLATE "C" NOT NULL REFERENCES listing, at timestamptz NOT NULL,
                        close numeric NOT NULL CHECK (close > 0), volume integer NOT NULL,
                        PRIMARY KEY (symbol, at)))";

// A hundred prices a day until the evening, for ten days that include the start of daylight saving.
// $0 makes an instant of `seconds`, and $1 is the type of a decimal.
constexpr char kFillPrices[] = R"(
    WITH RECURSIVE series(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM series WHERE n < 499999)
    INSERT INTO price
    SELECT symbol, $0, CAST((cents / 100) || '.' || (cents % 100 / 10) || (cents % 10) AS $1), volume
    FROM (SELECT CASE WHEN n < 1000 THEN 'ACME' ELSE 'S' || (1000 + n / 1000) END AS symbol,
                 1804516200 + n % 1000 / 100 * 86400 + n % 100 * 396 AS seconds,
                 500 + n / 1000 * 150 + (n % 9973) * (n % 7919) % 1201 AS cents,
                 1 + n * 37 % 5000 AS volume
          FROM series) AS made)";

constexpr char kFillListings[] = R"(
    WITH RECURSIVE series(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM series WHERE n < 499)
    INSERT INTO listing SELECT CASE WHEN n = 0 THEN 'ACME' ELSE 'S' || (1000 + n) END FROM series)";

absl::StatusOr<std::vector<std::string>> ScriptsOfPage(std::string_view marker) {
  ABSL_ASSIGN_OR_RETURN(const std::string page, ReadWholeFile("docs/guides/analytics.md"));
  std::vector<std::string> scripts = absl::StrSplit(page, absl::StrCat("<<'", marker, "'\n"));
  scripts.erase(scripts.begin());
  for (std::string& script : scripts) script.resize(script.find(absl::StrCat(";\n", marker, "\n")));
  return scripts;
}

// PostgreSQL keeps the zeros of a whole number's fraction.
void AppendCell(std::string_view text, std::string& table) {
  if (text.contains('.')) {
    text = text.substr(0, text.find_last_not_of('0') + 1);
    absl::ConsumeSuffix(&text, ".");
  }
  absl::StrAppend(&table, text, "|");
}

class AnalyticsWorkload final : public Workload {
 public:
  explicit AnalyticsWorkload(size_t query) : query_(query) {}

  absl::Status Load(Database& database) override {
    const bool on_postgres = dynamic_cast<PostgresDatabase*>(&database) != nullptr;
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> schema, ScriptsOfPage("SCHEMA"));
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> queries, ScriptsOfPage("SQL"));
    sql_ = queries.at(query_);
    for (const std::string_view ddl :
         absl::StrSplit(on_postgres ? kPostgresSchema : schema.at(0), ';')) {
      ABSL_RETURN_IF_ERROR(database.Run(std::string(ddl)));
    }
    ABSL_RETURN_IF_ERROR(database.Run(kFillListings));
    return database.Run(
        absl::Substitute(kFillPrices,
                         on_postgres ? "to_timestamp(seconds)"
                                     : "strftime('%FT%T.0000000+00:00', seconds, 'unixepoch')",
                         database.decimal_type()));
  }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    ABSL_ASSIGN_OR_RETURN(const v1::StatementResult result, inkwell.client().Execute(Sql(sql_)));
    std::string table;
    for (const v1::Row& row : result.rows()) {
      for (const v1::Value& value : row.values()) {
        AppendCell(value.has_integer() ? absl::StrCat(value.integer())
                                       : absl::StrCat(value.text(), value.decimal(), value.date()),
                   table);
      }
    }
    ABSL_RETURN_IF_ERROR(CheckSameAsBefore(table));
    const v1::ExecuteRequest request = ReadRequest(Sql(sql_, PackRows()));
    return RunInTurn({time}, [&](int64_t) { return inkwell.client().Execute(request).status(); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const auto run = [this](PgConnection& connection, int64_t number) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const PgResult result, RunPrepared(connection));
      if (number != 0) return absl::OkStatus();
      std::string table;
      for (int row = 0; row < PQntuples(result.get()); ++row) {
        for (int column = 0; column < PQnfields(result.get()); ++column) {
          AppendCell(PQgetvalue(result.get(), row, column), table);
        }
      }
      return CheckSameAsBefore(table);
    };
    return WithAnyWorkers(postgres, "numeric", kAnalyticsQueries[query_].on_postgres, run);
  }

  // The results of exact functions are sorted by value only in the daemon, unless the SQL asks.
  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    sql_in_process_ = absl::StrReplaceAll(
        sql_, {{"decimal_abs(percent)", "decimal_abs(percent) COLLATE exact_decimal"}});
    return RunInTurn({time}, [&](int64_t) { return sqlite.Execute(sql_in_process_.c_str()); });
  }

 private:
  absl::Status CheckSameAsBefore(const std::string& table) {
    if (first_table_.empty()) first_table_ = table;
    if (!table.empty() && table == first_table_) return absl::OkStatus();
    const size_t same = std::ranges::mismatch(table, first_table_).in1 - table.begin();
    return absl::DataLossError(absl::StrCat("the results differ: ", table.substr(same, 60), " and ",
                                            first_table_.substr(same, 60)));
  }

  const size_t query_;
  std::string sql_;
  std::string sql_in_process_;
  std::string first_table_;
};

}  // namespace

void AddAnalytics(int number, std::vector<Benchmark>& all) {
  for (size_t query = 0; query < std::size(kAnalyticsQueries); ++query) {
    all.emplace_back(number, kAnalyticsQueries[query].name, 1,
                     std::make_unique<AnalyticsWorkload>(query))
        .in_process = true;
  }
}

}  // namespace inkwell::bench
