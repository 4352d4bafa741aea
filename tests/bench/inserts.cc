// One row of 100 bytes to a transaction, into a table that starts empty.
#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

class InsertWorkload final : public Workload {
 public:
  explicit InsertWorkload(Calls calls) : calls_(std::move(calls)) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const InkwellOperation insert{.request = Request(Sql(kInsert, 0, payload_)),
                                  .bind = [](int64_t id, v1::ExecuteRequest& request) {
                                    SetIntegers(*request.mutable_statements(0), {id});
                                  }};
    return IntoNewTable(inkwell, [&] { return RunLoad(inkwell, calls_, {time}, insert); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const PgOperation insert{.sql = "INSERT INTO event VALUES ($1, $2)",
                             .send = [this](int64_t id, PgConnection& to) {
                               return to.Send(PgOperation::kName, {Bigint(id).bytes(), payload_});
                             }};
    return FormsOf(
        calls_.splits(/*pipelined=*/true), [this, &postgres, insert](Split split, Seconds time) {
          return IntoNewTable(postgres,
                              [&] { return RunLoad(postgres.server(), split, {time}, insert); });
        });
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    return IntoNewTable(sqlite, [&] {
      return sqlite.RunInGroups(calls_.in_flight, {time}, [&](int64_t id) {
        return sqlite.Execute(kInsert, {id, payload_});
      });
    });
  }

 private:
  static constexpr char kInsert[] = "INSERT INTO event VALUES (?1, ?2)";

  absl::StatusOr<Sample> IntoNewTable(Database& database,
                                      const std::function<absl::StatusOr<Sample>()>& run) const {
    ABSL_RETURN_IF_ERROR(database.CreateTable("event", "payload TEXT NOT NULL"));
    ABSL_ASSIGN_OR_RETURN(const Sample sample, run());
    ABSL_RETURN_IF_ERROR(database.ExpectIds("event", sample.operations));
    ABSL_RETURN_IF_ERROR(database.Expect("SELECT sum(length(payload)) FROM event",
                                         sample.operations * std::ssize(payload_)));
    ABSL_RETURN_IF_ERROR(database.Run("DROP TABLE event"));
    ABSL_RETURN_IF_ERROR(database.Settle());
    return sample;
  }

  const Calls calls_;
  const std::string payload_ = std::string(100, 'p');
};

}  // namespace

std::unique_ptr<Workload> Inserts(const Calls& calls) {
  return std::make_unique<InsertWorkload>(calls);
}

}  // namespace inkwell::bench
