// Small statements, by their columns, their keys, their number in flight and their distinct texts.
#include <absl/strings/str_format.h>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {
namespace {

constexpr int kUsualInFlight = 64;
constexpr int64_t kStoredRows = 10'000;

// The daemon checks that each statement here returns or changes its one row.
InkwellOperation ReadStored() {
  return {.request = ReadRequest(Sql("SELECT * FROM stored WHERE id = ?1", 0, ExpectRows(1))),
          .bind = [](int64_t number, v1::ExecuteRequest& request) {
            SetIntegers(*request.mutable_statements(0), {Scatter(number, kStoredRows)});
          }};
}

InkwellOperation InsertWritten() {
  return {
      Request(Sql("INSERT INTO written VALUES (NULL, ?1)", std::string(100, 'p'), ExpectRows(1)))};
}

// Makes `stored`, in which each row has `values`, and the empty `written`.
absl::Status MakeTables(Database& database, std::string_view columns = "payload TEXT",
                        std::string_view values = "printf('%100d', n)") {
  for (const char* table : {"stored", "written"}) {
    ABSL_RETURN_IF_ERROR(database.Run(absl::StrCat("DROP TABLE IF EXISTS ", table)));
    ABSL_RETURN_IF_ERROR(database.CreateTable(table, columns));
  }
  return database.Fill("stored", kStoredRows, values);
}

absl::Status MeasureLoad(Sweep& sweep, SweepPoint point, const InkwellOperation& operation,
                         int in_flight = kUsualInFlight) {
  return sweep.Measure(std::move(point), [&](Extent extent) {
    return RunLoad(sweep.client(), in_flight, extent, operation);
  });
}

absl::Status ScanStored(Client& client, int64_t columns) {
  int64_t values = 0;
  RowStream rows = client.Query(Sql("SELECT * FROM stored"));
  for (const v1::Row& row : rows) values += row.values_size() - 1;
  ABSL_RETURN_IF_ERROR(rows.status());
  return ExpectEqual("the number of values", values, kStoredRows * columns);
}

// Of 32 characters, as a hexadecimal GUID has.
std::string TextKey(int64_t number, bool random) {
  return absl::StrFormat("%08x%024x", random ? Scatter(number, UINT32_MAX) : 0, number);
}

absl::Status GrowKeyedTable(Sweep& sweep, bool random) {
  const std::string order = random ? "random" : "ascending";
  ABSL_RETURN_IF_ERROR(
      sweep.inkwell().Run("CREATE TABLE keyed(key TEXT PRIMARY KEY, payload TEXT)"));
  int64_t rows = 0;
  const auto set_key = [random](int64_t number, v1::ExecuteRequest& request) {
    request.mutable_statements(0)->mutable_args(0)->set_text(TextKey(number, random));
  };
  const InkwellOperation insert{
      .request = Request(Sql("INSERT INTO keyed VALUES (?1, ?2)", "", std::string(100, 'p'))),
      .bind = [&](int64_t number, auto& request) { set_key(rows + number, request); }};
  const InkwellOperation read{
      .request = ReadRequest(Sql("SELECT payload FROM keyed WHERE key = ?1", "", ExpectRows(1))),
      .bind = [&](int64_t number, auto& request) { set_key(Scatter(number, rows), request); }};
  for (const int64_t size : {2'000, 20'000, 200'000}) {
    ABSL_RETURN_IF_ERROR(sweep.Measure({"insert, " + order + " keys", size}, [&](Extent) {
      return RunLoad(sweep.client(), kUsualInFlight, {.operations = size - rows}, insert);
    }));
    rows = size;
    ABSL_RETURN_IF_ERROR(MeasureLoad(sweep, {"read, " + order + " keys", size}, read));
  }
  return sweep.inkwell().Run("DROP TABLE keyed");
}

// `operation` with `texts` spellings of its SQL, in rotation.
InkwellOperation InSpellings(const InkwellOperation& operation, int64_t texts) {
  return {.request = operation.request, .bind = [=](int64_t number, v1::ExecuteRequest& request) {
            if (operation.bind) operation.bind(number, request);
            request.mutable_statements(0)->set_sql(
                absl::StrCat(operation.request.statements(0).sql(), " /* ", number % texts, " */"));
          }};
}

}  // namespace

absl::Status SweepColumns(Sweep& sweep) {
  for (const int64_t count : {1, 3, 10, 30, 100, 200}) {
    std::string columns, values, sql = "INSERT INTO written VALUES (NULL";
    v1::Statement insert = Sql("", ExpectRows(1));
    for (int64_t i = 0; i < count; ++i) {
      const bool text = i % 2 == 1;
      const char* comma = i == 0 ? "" : ", ";
      absl::StrAppend(&columns, comma, "c", i, text ? " TEXT" : " INTEGER");
      absl::StrAppend(&values, comma, text ? "'ten bytes.'" : "n");
      sql += ", ?";
      AddPart(insert, text ? ToValue("ten bytes.") : ToValue(i));
    }
    insert.set_sql(sql + ")");
    ABSL_RETURN_IF_ERROR(MakeTables(sweep.inkwell(), columns, values));
    ABSL_RETURN_IF_ERROR(MeasureLoad(sweep, {"insert", count, "value", count}, {Request(insert)}));
    ABSL_RETURN_IF_ERROR(MeasureLoad(sweep, {"read", count, "value", count}, ReadStored()));
    ABSL_RETURN_IF_ERROR(sweep.Repeat({"scan", count, "value", count * kStoredRows},
                                      [&](int64_t) { return ScanStored(sweep.client(), count); }));
  }
  return absl::OkStatus();
}

absl::Status SweepKeys(Sweep& sweep) {
  ABSL_RETURN_IF_ERROR(GrowKeyedTable(sweep, /*random=*/false));
  return GrowKeyedTable(sweep, /*random=*/true);
}

absl::Status SweepCallsInFlight(Sweep& sweep) {
  ABSL_RETURN_IF_ERROR(MakeTables(sweep.inkwell()));
  for (const auto& [series, operation] :
       {std::pair("read", ReadStored()), std::pair("insert", InsertWritten())}) {
    for (int in_flight = 1; in_flight <= 1024; in_flight *= 2) {
      ABSL_RETURN_IF_ERROR(MeasureLoad(sweep, {series, in_flight}, operation, in_flight));
    }
  }
  return absl::OkStatus();
}

absl::Status SweepSqlTexts(Sweep& sweep) {
  ABSL_RETURN_IF_ERROR(MakeTables(sweep.inkwell()));
  for (const auto& [series, operation] :
       {std::pair("read", ReadStored()), std::pair("insert", InsertWritten())}) {
    for (int64_t texts = 1; texts <= 10'000; texts *= 10) {
      ABSL_RETURN_IF_ERROR(MeasureLoad(sweep, {series, texts}, InSpellings(operation, texts)));
    }
  }
  return absl::OkStatus();
}

}  // namespace inkwell::bench
