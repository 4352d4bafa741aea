// Upserts one entity of 100 bytes, and commits one envelope of 100 bytes with it.
#include <absl/strings/str_format.h>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

// The outbox row keeps the token, from which a retry could be answered. PostgreSQL is spared two
// things that Inkwell does: it hashes no state, and its sequence is not in commit order.
constexpr char kOutboxSchema[] = R"(
  CREATE TABLE IF NOT EXISTS runs (
    tenant TEXT COLLATE "C", id TEXT COLLATE "C", payload TEXT NOT NULL, version BIGINT NOT NULL,
    token UUID NOT NULL, PRIMARY KEY (tenant, id)) WITH (fillfactor = 70);
  CREATE TABLE IF NOT EXISTS outbox (
    sequence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    emission_id TEXT COLLATE "C" NOT NULL UNIQUE, type TEXT NOT NULL, payload BYTEA NOT NULL,
    token UUID NOT NULL))";

constexpr char kEmittingUpsert[] = R"(
  WITH written AS (
    INSERT INTO runs VALUES ($1, $2, $3, $4, gen_random_uuid())
    ON CONFLICT (tenant, id) DO UPDATE
      SET payload = excluded.payload, version = excluded.version, token = excluded.token
    RETURNING token)
  INSERT INTO outbox (emission_id, type, payload, token)
    SELECT $5, 'run.changed', $6, token FROM written RETURNING token)";

// Each run has a partition of its own, and takes its entities in turn.
class EmittingUpsertWorkload final : public Workload {
 public:
  explicit EmittingUpsertWorkload(Calls calls) : calls_(std::move(calls)) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const std::string tenant = NewTenant();
    Client& client = calls_.client(inkwell);
    ABSL_RETURN_IF_ERROR(RegisterRuns(client));
    ABSL_ASSIGN_OR_RETURN(const auto before, client.ListConsumers());
    const Operation<v1::UpsertEntitiesRequest, v1::UpsertEntitiesResponse> upsert{
        .request =
            Upsert("runs", {Emitting(Put(EntityOf({{"tenant", tenant}, {"payload", payload_}})),
                                     {EnvelopeOf("", "run.changed", payload_)})}),
        .bind =
            [&](int64_t number, v1::UpsertEntitiesRequest& request) {
              v1::EntityWrite& write = *request.mutable_writes(0);
              (*write.mutable_entity()->mutable_fields())["id"].set_text(EntityId(number));
              write.mutable_entity()->set_version(number);
              write.mutable_emit(0)->set_emission_id(EmissionId(tenant, number));
            },
        .check =
            [](int64_t number, const v1::UpsertEntitiesResponse& response) {
              const bool wrote = response.entities_size() == 1 && !response.replayed();
              return ExpectEqual("a written version", wrote ? response.entities(0).version() : -1,
                                 number);
            }};
    ABSL_ASSIGN_OR_RETURN(const Sample sample, RunLoad(client, calls_.in_flight, {time}, upsert));
    ABSL_ASSIGN_OR_RETURN(const auto after, client.ListConsumers());
    ABSL_RETURN_IF_ERROR(ExpectEqual("the number of new outbox entries",
                                     static_cast<int64_t>(after.head() - before.head()),
                                     sample.operations));
    ABSL_RETURN_IF_ERROR(ExpectEntities(inkwell, tenant, sample.operations));
    return sample;
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return FormsOf(calls_.splits(/*pipelined=*/true),
                   std::bind_front(&EmittingUpsertWorkload::RunPostgres, this, std::ref(postgres)));
  }

 private:
  static constexpr int64_t kEntities = 10'000;

  static std::string EntityId(int64_t number) { return absl::StrCat("run-", number % kEntities); }
  static std::string EmissionId(std::string_view tenant, int64_t number) {
    return absl::StrFormat("%s/%010d", tenant, number);
  }
  std::string NewTenant() { return absl::StrFormat("tenant-%04d", ++runs_); }

  static absl::Status ExpectEntities(Database& database, std::string_view tenant, int64_t writes) {
    return database.Expect(absl::StrFormat("SELECT count(*) FROM runs WHERE tenant = '%s'", tenant),
                           std::min(writes, kEntities));
  }

  absl::StatusOr<Sample> RunPostgres(PostgresDatabase& postgres, Split split, Seconds time) {
    const std::string tenant = NewTenant();
    ABSL_RETURN_IF_ERROR(postgres.Run(kOutboxSchema));
    const PgOperation upsert{.sql = kEmittingUpsert,
                             .send =
                                 [&](int64_t number, PgConnection& to) {
                                   return to.Send(
                                       PgOperation::kName,
                                       {tenant, EntityId(number), payload_, Bigint(number).bytes(),
                                        EmissionId(tenant, number), payload_});
                                 },
                             .check =
                                 [](int64_t, const PGresult* result) {
                                   return ExpectEqual("the number of tokens", PQntuples(result), 1);
                                 }};
    ABSL_ASSIGN_OR_RETURN(const Sample sample, RunLoad(postgres.server(), split, {time}, upsert));
    ABSL_RETURN_IF_ERROR(postgres.Expect(
        absl::StrFormat("SELECT count(*) FROM outbox WHERE emission_id LIKE '%s/%%'", tenant),
        sample.operations));
    ABSL_RETURN_IF_ERROR(ExpectEntities(postgres, tenant, sample.operations));
    return sample;
  }

  const Calls calls_;
  const std::string payload_ = std::string(100, 'p');
  int runs_ = 0;
};

}  // namespace

std::unique_ptr<Workload> EmittingUpserts(const Calls& calls) {
  return std::make_unique<EmittingUpsertWorkload>(calls);
}

}  // namespace inkwell::bench
