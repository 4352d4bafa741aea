// One row of 100 bytes to a transaction, into a table that starts empty.
#include <array>

#include "tests/bench/http_load.h"
#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

constexpr char kInsertEvent[] = "INSERT INTO event VALUES ($1, $2)";
constexpr auto kEventBytes = [] {
  std::array<char, 100> bytes;
  bytes.fill('p');
  return bytes;
}();
constexpr std::string_view kEvent(kEventBytes);

absl::StatusOr<Sample> IntoNewEvents(Database& database,
                                     const std::function<absl::StatusOr<Sample>()>& run) {
  ABSL_RETURN_IF_ERROR(database.CreateTable("event", "payload TEXT NOT NULL"));
  ABSL_ASSIGN_OR_RETURN(const Sample sample, run());
  ABSL_RETURN_IF_ERROR(database.ExpectIds("event", sample.operations));
  ABSL_RETURN_IF_ERROR(database.Expect("SELECT sum(length(payload)) FROM event",
                                       sample.operations * std::ssize(kEvent)));
  ABSL_RETURN_IF_ERROR(database.Run("DROP TABLE event"));
  ABSL_RETURN_IF_ERROR(database.Settle());
  return sample;
}

class InsertWorkload final : public Workload {
 public:
  explicit InsertWorkload(Calls calls) : calls_(std::move(calls)) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    if (!calls_.http) return RunRpcs(inkwell, time);
    const auto args = [](int64_t id) {
      return absl::StrCat(JsonInteger(id), R"(,{"type":"text","value":")", kEvent, "\"}");
    };
    return IntoNewEvents(inkwell, [&] {
      return RunHttpLoad(inkwell.http_port(), calls_.in_flight, {time}, {kInsertEvent, args});
    });
  }

  std::vector<Form> BaselineForms(InkwellDatabase& inkwell) override {
    if (!calls_.http) return {};
    return {{"unary RPCs", [this, &inkwell](Seconds time) { return RunRpcs(inkwell, time); }}};
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return FormsOf(calls_, /*pipelined=*/true, postgres, on_postgres_,
                   std::bind_front(IntoNewEvents, std::ref(postgres)));
  }

  absl::Status RunCaller(const CallerJob& job, Turns& turns) override {
    return CallFromProcess(job, on_inkwell_, on_postgres_, turns);
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    return IntoNewEvents(sqlite, [&] {
      return sqlite.RunInGroups(calls_.in_flight, {time}, [&](int64_t id) {
        return sqlite.Execute(kInsertEvent, {id, kEvent});
      });
    });
  }

 private:
  absl::StatusOr<Sample> RunRpcs(InkwellDatabase& inkwell, Seconds time) const {
    return IntoNewEvents(inkwell, [&] { return RunLoad(inkwell, calls_, {time}, on_inkwell_); });
  }

  const Calls calls_;
  const InkwellOperation on_inkwell_{.request = Request(Sql(kInsertEvent, 0, kEvent)),
                                     .bind = [](int64_t id, v1::ExecuteRequest& request) {
                                       SetIntegers(*request.mutable_statements(0), {id});
                                     }};
  const PgOperation on_postgres_{.sql = kInsertEvent, .send = [](int64_t id, PgConnection& to) {
                                   return to.Send(PgOperation::kName, {Bigint(id).bytes(), kEvent});
                                 }};
};

// As a driver does it: BEGIN and the insert in one round trip, and COMMIT in a second.
class InteractiveInsertWorkload final : public Workload {
 public:
  explicit InteractiveInsertWorkload(int callers) : callers_(callers) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const auto insert = [](SqlSession& session, int64_t id) -> absl::Status {
      ABSL_RETURN_IF_ERROR(session.Execute({Sql("BEGIN"), Sql(kInsertEvent, id, kEvent)}).status());
      return session.Execute(Sql("COMMIT")).status();
    };
    return IntoNewEvents(inkwell,
                         [&] { return RunSessions(inkwell.client(), callers_, {time}, insert); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const auto insert = [](PgConnection& connection, int64_t id) -> absl::Status {
      ABSL_RETURN_IF_ERROR(connection.Send("BEGIN"));
      ABSL_RETURN_IF_ERROR(connection.Send(kInsertEvent, {Bigint(id).bytes(), kEvent}));
      ABSL_RETURN_IF_ERROR(connection.Sync());
      ABSL_RETURN_IF_ERROR(connection.Send("COMMIT"));
      return connection.Sync();
    };
    const auto run = [this, &postgres, insert](Seconds time) {
      return IntoNewEvents(postgres, [&] {
        return RunTransactions(postgres.server(), callers_, {time},
                               std::array<const char*, 1>{kInsertEvent}, insert);
      });
    };
    return {{absl::StrCat(callers_, " connections, prepared"), run}};
  }

 private:
  const int callers_;
};

}  // namespace

std::unique_ptr<Workload> Inserts(const Calls& calls) {
  return std::make_unique<InsertWorkload>(calls);
}

std::unique_ptr<Workload> InteractiveInserts(int callers) {
  return std::make_unique<InteractiveInsertWorkload>(callers);
}

}  // namespace inkwell::bench
