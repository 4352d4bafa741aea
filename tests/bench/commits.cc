// Replaces one item of 100 bytes if its token still holds, and stores a receipt for the retry.
#include <absl/strings/str_format.h>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

// PostgreSQL stores the plain value and takes its tokens from the caller, where Inkwell also wraps
// the value in JSON and hashes the commit.
constexpr char kCommitSchema[] = R"(
  CREATE TABLE IF NOT EXISTS commits (
    target TEXT COLLATE "C", part TEXT COLLATE "C", id TEXT COLLATE "C", kind TEXT COLLATE "C",
    payload TEXT NOT NULL, token TEXT NOT NULL, PRIMARY KEY (target, part, id, kind));
  CREATE OR REPLACE FUNCTION swap(p TEXT, item TEXT, value TEXT, old TEXT, new TEXT, receipt TEXT)
  RETURNS TEXT LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO commits VALUES ('bench', p, receipt, 'receipt', 'accepted', new)
      ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN RETURN 'replayed'; END IF;
    UPDATE commits SET payload = value, token = new
      WHERE target = 'bench' AND part = p AND id = item AND kind = 'item' AND token = old;
    IF NOT FOUND THEN RAISE 'precondition failed'; END IF;
    RETURN 'committed';
  END $$)";

// Each run has a partition of its own, and takes its items in turn.
class CommitWorkload final : public Workload {
 public:
  explicit CommitWorkload(Calls calls) : calls_(std::move(calls)) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const std::string partition = NewPartition();
    ABSL_ASSIGN_OR_RETURN(const auto created, inkwell.client().Commit(Creation(partition, kItems)));
    std::vector<std::string> tokens(kItems, created.receipt().fingerprint());
    const Operation<v1::CommitRequest, v1::CommitResponse> swap{
        .request = Creation(partition, 1),
        .bind =
            [&](int64_t number, v1::CommitRequest& request) {
              request.mutable_receipt_address()->set_id(ReceiptId(number));
              request.mutable_writes(0)->mutable_address()->set_id(ItemId(number));
              request.mutable_writes(0)->set_expected_token(tokens[number % kItems]);
            },
        .check =
            [&](int64_t number, const v1::CommitResponse& response) {
              tokens[number % kItems] = response.receipt().fingerprint();
              return ExpectEqual("a disposition", response.disposition(),
                                 v1::DISPOSITION_COMMITTED);
            }};
    ABSL_ASSIGN_OR_RETURN(const Sample sample,
                          RunLoad(calls_.client(inkwell), calls_.in_flight, {time}, swap));
    ABSL_RETURN_IF_ERROR(inkwell.Expect(
        absl::StrCat("SELECT count(*) FROM __cohesive_storage_commits_v1 WHERE target = 'bench' "
                     "AND \"partition\" = '",
                     partition, "'"),
        kItems + 1 + sample.operations));
    return sample;
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return FormsOf(calls_.splits(/*pipelined=*/true),
                   std::bind_front(&CommitWorkload::RunPostgres, this, std::ref(postgres)));
  }

 private:
  static constexpr int64_t kItems = 10'000;

  static std::string ItemId(int64_t number) { return absl::StrCat("item-", number % kItems); }
  static std::string ReceiptId(int64_t number) { return absl::StrFormat("op-%010d", number); }
  std::string NewPartition() { return absl::StrCat("run-", ++runs_); }

  v1::CommitRequest Creation(const std::string& partition, int64_t items) const {
    v1::CommitRequest request;
    *request.mutable_receipt_address() = At("bench", partition, "create");
    request.mutable_result()->mutable_scalar()->set_text("accepted");
    for (int64_t item = 0; item < items; ++item) {
      v1::Write& write = *request.add_writes();
      *write.mutable_address() = At("bench", partition, ItemId(item));
      write.mutable_value()->mutable_scalar()->set_text(value_);
    }
    return request;
  }

  absl::StatusOr<Sample> RunPostgres(PostgresDatabase& postgres, Split split, Seconds time) {
    const std::string partition = NewPartition();
    ABSL_RETURN_IF_ERROR(postgres.Run(kCommitSchema));
    ABSL_RETURN_IF_ERROR(postgres.Run(
        absl::StrFormat("INSERT INTO commits SELECT 'bench', '%s', 'item-' || n, 'item', '%s', '0' "
                        "FROM generate_series(0, %d) AS n",
                        partition, value_, kItems - 1)));
    const PgOperation swap{.sql = "SELECT swap($1, $2, $3, $4, $5, $6)",
                           .send = [&](int64_t number, PgConnection& to) {
                             return to.Send(
                                 PgOperation::kName,
                                 {partition, ItemId(number), value_, absl::StrCat(number / kItems),
                                  absl::StrCat(number / kItems + 1), ReceiptId(number)});
                           }};
    ABSL_ASSIGN_OR_RETURN(const Sample sample, RunLoad(postgres.server(), split, {time}, swap));
    ABSL_RETURN_IF_ERROR(postgres.Expect(
        absl::StrCat("SELECT count(*) FROM commits WHERE target = 'bench' AND part = '", partition,
                     "'"),
        kItems + sample.operations));
    return sample;
  }

  const Calls calls_;
  const std::string value_ = std::string(100, 'v');
  int runs_ = 0;
};

}  // namespace

std::unique_ptr<Workload> Commits(const Calls& calls) {
  return std::make_unique<CommitWorkload>(calls);
}

}  // namespace inkwell::bench
