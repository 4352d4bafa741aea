// One row of 100 bytes by its primary key, out of 100,000: read, or now and then updated.
#include <charconv>

#include "tests/bench/http_load.h"
#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

// A payload starts with its row's id, and is padded with blanks.
class RecordWorkload : public Workload {
 public:
  RecordWorkload(Calls calls, int scale)
      : calls_(std::move(calls)), rows_(int64_t{100'000} * scale) {}

  absl::Status Load(Database& database) override {
    ABSL_RETURN_IF_ERROR(database.CreateTable("record", "payload TEXT NOT NULL"));
    return database.Fill(
        "record", rows_,
        absl::StrCat("substr(n || '", std::string(kBytes, ' '), "', 1, ", kBytes, ")"));
  }

 protected:
  static constexpr char kRead[] = "SELECT payload FROM record WHERE id = ?1";
  static constexpr size_t kBytes = 100;
  static constexpr std::string_view kNoRow = "no row";

  int64_t IdOf(int64_t number) const { return Scatter(number, rows_); }

  absl::Status Check(int64_t number, std::string_view payload) const {
    int64_t id = -1;
    if (payload.size() == kBytes) std::from_chars(payload.begin(), payload.end(), id);
    return ExpectEqual("the id in a payload", id, IdOf(number));
  }

  InkwellOperation InkwellRead() const {
    return {.request = ReadRequest(Sql(kRead, 0)),
            .bind =
                [this](int64_t number, v1::ExecuteRequest& request) {
                  SetIntegers(*request.mutable_statements(0), {IdOf(number)});
                },
            .check =
                [this](int64_t number, const v1::ExecuteResponse& response) {
                  const auto& rows = response.results(0).rows();
                  return Check(number, rows.size() == 1 ? rows[0].values(0).text() : kNoRow);
                }};
  }

  HttpOperation HttpRead() const {
    return {.sql = kRead,
            .args = [this](int64_t number) { return JsonInteger(IdOf(number)); },
            .check =
                [this](int64_t number, std::string_view response) {
                  constexpr std::string_view kBefore = R"("value":")";
                  response.remove_prefix(response.find(kBefore) + kBefore.size());
                  return Check(number, response.substr(0, response.find('"')));
                }};
  }

  PgOperation PostgresRead() const {
    return {.sql = "SELECT payload FROM record WHERE id = $1",
            .send =
                [this](int64_t number, PgConnection& to) {
                  return to.Send(PgOperation::kName, {Bigint(IdOf(number)).bytes()});
                },
            .check =
                [this](int64_t number, const PGresult* result) {
                  return Check(number, PQntuples(result) == 1 ? PQgetvalue(result, 0, 0) : kNoRow);
                }};
  }

  // The counterpart of unary RPCs is a connection for each call in flight.
  std::vector<Form> FormsFor(PostgresDatabase& postgres, const PgOperation& operation) const {
    return FormsOf(calls_, /*pipelined=*/!calls_.unary, postgres, operation);
  }

  const Calls calls_;

 private:
  const int64_t rows_;
};

class PointReadWorkload final : public RecordWorkload {
 public:
  using RecordWorkload::RecordWorkload;

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    if (calls_.http) return RunHttpLoad(inkwell.http_port(), calls_.in_flight, {time}, HttpRead());
    return RunLoad(inkwell, calls_, {time}, InkwellRead());
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return FormsFor(postgres, PostgresRead());
  }

  absl::Status RunCaller(const CallerJob& job, Turns& turns) override {
    return CallFromProcess(job, InkwellRead(), PostgresRead(), turns);
  }

  std::vector<Form> BaselineForms(InkwellDatabase& inkwell) override {
    if (calls_.http) {
      return {Form{"unary RPCs", [this, &inkwell](Seconds time) {
                     return RunLoad(inkwell, calls_, {time}, InkwellRead());
                   }}};
    }
    if (!calls_.unary) return {};
    return {Form{"empty unary RPC", [this, &inkwell](Seconds time) {
                   return RunLoad(inkwell.unary_client(), calls_.in_flight, {time}, {});
                 }}};
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    std::string payload;
    return sqlite.RunInGroups(calls_.in_flight, {time}, [&](int64_t number) -> absl::Status {
      payload = kNoRow;
      ABSL_RETURN_IF_ERROR(
          sqlite.Execute(kRead, {IdOf(number)}, [&](SqliteRow row) { payload = row.text(0); }));
      return Check(number, payload);
    });
  }
};

// Every tenth operation replaces a payload. It returns the new one, which is checked as a read's
// is.
class MixedWorkload final : public RecordWorkload {
 public:
  using RecordWorkload::RecordWorkload;

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    InkwellOperation mix = InkwellRead();
    mix.bind = [this](int64_t number, v1::ExecuteRequest& request) {
      request.set_read_only(!Updates(number));
      v1::Statement& statement = *request.mutable_statements(0);
      statement.set_sql(Updates(number)
                            ? "UPDATE record SET payload = ?2 WHERE id = ?1 RETURNING payload"
                            : kRead);
      statement.clear_args();
      statement.add_args()->set_integer(IdOf(number));
      if (Updates(number)) statement.add_args()->set_text(NewPayload(number));
    };
    return RunLoad(inkwell, calls_, {time}, mix);
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    PgOperation mix = PostgresRead();
    mix.other_sql = "UPDATE record SET payload = $2 WHERE id = $1 RETURNING payload";
    mix.send = [this, read = mix.send](int64_t number, PgConnection& to) {
      if (!Updates(number)) return read(number, to);
      return to.Send(PgOperation::kOtherName, {Bigint(IdOf(number)).bytes(), NewPayload(number)});
    };
    return FormsFor(postgres, mix);
  }

 private:
  static bool Updates(int64_t number) { return number % 10 == 9; }

  // Never the same twice, since SQLite does not write what has not changed.
  std::string NewPayload(int64_t number) {
    std::string payload = absl::StrCat(IdOf(number), " ", ++updates_);
    payload.resize(kBytes, ' ');
    return payload;
  }

  std::atomic<int64_t> updates_ = 0;
};

}  // namespace

std::unique_ptr<Workload> PointReads(const Calls& calls, int scale) {
  return std::make_unique<PointReadWorkload>(calls, scale);
}

std::unique_ptr<Workload> ReadsAndUpdates(const Calls& calls, int scale) {
  return std::make_unique<MixedWorkload>(calls, scale);
}

}  // namespace inkwell::bench
