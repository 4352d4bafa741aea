// One row of 100 bytes by its primary key, out of 100,000.
#include <charconv>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

class PointReadWorkload final : public Workload {
 public:
  explicit PointReadWorkload(Calls calls) : calls_(calls) {}

  absl::Status Load(Database& database) override {
    ABSL_RETURN_IF_ERROR(database.CreateTable("record", "payload TEXT NOT NULL"));
    return database.Fill(
        "record", kRows,
        absl::StrCat("substr(n || '", std::string(kBytes, ' '), "', 1, ", kBytes, ")"));
  }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const InkwellOperation read{
        .request = ReadRequest(Sql("SELECT payload FROM record WHERE id = ?1", 0)),
        .bind =
            [](int64_t number, v1::ExecuteRequest& request) {
              SetIntegers(*request.mutable_statements(0), {Scatter(number, kRows)});
            },
        .check =
            [](int64_t number, const v1::ExecuteResponse& response) {
              const auto& rows = response.results(0).rows();
              return Check(number, rows.size() == 1 ? rows[0].values(0).text() : kNoRow);
            }};
    return RunLoad(calls_.client(inkwell), calls_.in_flight, {time}, read);
  }

  // The counterpart of unary RPCs is a connection for each call in flight.
  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const PgOperation read{
        .sql = "SELECT payload FROM record WHERE id = $1",
        .send =
            [](int64_t number, PgConnection& to) {
              return to.Send(PgOperation::kName, {Bigint(Scatter(number, kRows)).bytes()});
            },
        .check =
            [](int64_t number, const PGresult* result) {
              return Check(number, PQntuples(result) == 1 ? PQgetvalue(result, 0, 0) : kNoRow);
            }};
    return FormsOf(Splits(calls_.in_flight, /*pipelined=*/!calls_.unary),
                   [&postgres, read](Split split, Seconds time) {
                     return RunLoad(postgres.server(), split, {time}, read);
                   });
  }

  std::vector<Form> BaselineForms(InkwellDatabase& inkwell) override {
    if (!calls_.unary) return {};
    return {Form{"empty unary RPC", [this, &inkwell](Seconds time) {
                   return RunLoad(inkwell.unary_client(), calls_.in_flight, {time}, {});
                 }}};
  }

 private:
  static constexpr int64_t kRows = 100'000;
  static constexpr size_t kBytes = 100;
  static constexpr std::string_view kNoRow = "no row";

  // A payload is its row's id, padded with blanks.
  static absl::Status Check(int64_t number, std::string_view payload) {
    int64_t id = -1;
    if (payload.size() == kBytes) std::from_chars(payload.begin(), payload.end(), id);
    return ExpectEqual("the id in a payload", id, Scatter(number, kRows));
  }

  const Calls calls_;
};

}  // namespace

std::unique_ptr<Workload> PointReads(Calls calls) {
  return std::make_unique<PointReadWorkload>(calls);
}

}  // namespace inkwell::bench
