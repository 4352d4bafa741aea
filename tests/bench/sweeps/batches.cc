// One caller's commits and entity batches, of new items of 100 bytes.
#include <absl/strings/str_format.h>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {
namespace {

// Only the sizes of requests and responses limit a batch, so this doubles it until it is refused.
template <typename Request, typename Response>
absl::Status GrowUntilRefused(
    Sweep& sweep, std::string_view series,
    const std::function<Operation<Request, Response>(int64_t)>& batch_of) {
  constexpr int64_t kSurelyAllowed = 10'000;
  bool refused = false;
  for (int64_t items = 1; !refused; items *= items < kSurelyAllowed ? 10 : 2) {
    const Operation<Request, Response> batch = batch_of(items);
    ABSL_RETURN_IF_ERROR(
        sweep.Measure({series, items, "item", items, items > kSurelyAllowed}, [&](Extent extent) {
          absl::StatusOr<Sample> sample = RunLoad(sweep.client(), 1, extent, batch);
          refused = !sample.ok();
          return sample;
        }));
  }
  return absl::OkStatus();
}

std::string BatchPartition(int64_t items, int64_t number) {
  return absl::StrFormat("%07d-%07d", items, number);
}
std::string BatchItemId(int64_t item) { return absl::StrFormat("item-%07d", item); }

Operation<v1::CommitRequest, v1::CommitResponse> CommitOfSize(int64_t items) {
  std::vector<v1::Write> writes;
  writes.reserve(items);
  for (int64_t item = 0; item < items; ++item) {
    writes.push_back(
        Create(At("bench", "", BatchItemId(item)), TextDocument(std::string(100, 'v'))));
  }
  return {
      .request = CommitOf(At("bench", "", "receipt"), std::move(writes), TextDocument("accepted")),
      .bind =
          [items](int64_t number, v1::CommitRequest& request) {
            const std::string partition = BatchPartition(items, number);
            request.mutable_receipt_address()->set_partition(partition);
            for (v1::Write& write : *request.mutable_writes())
              write.mutable_address()->set_partition(partition);
          },
      .check =
          [](int64_t, const v1::CommitResponse& response) {
            return ExpectEqual("a disposition", response.disposition(), v1::DISPOSITION_COMMITTED);
          }};
}

Operation<v1::UpsertEntitiesRequest, v1::UpsertEntitiesResponse> UpsertOfSize(int64_t items) {
  std::vector<v1::EntityWrite> writes;
  writes.reserve(items);
  for (int64_t item = 0; item < items; ++item) {
    writes.push_back(
        Put(EntityOf({{"id", BatchItemId(item)}, {"payload", std::string(100, 'p')}})));
  }
  return {.request = Upsert("runs", std::move(writes)),
          .bind =
              [items](int64_t number, v1::UpsertEntitiesRequest& request) {
                const std::string tenant = BatchPartition(items, number);
                for (v1::EntityWrite& write : *request.mutable_writes()) {
                  (*write.mutable_entity()->mutable_fields())["tenant"].set_text(tenant);
                }
              },
          .check =
              [items](int64_t, const v1::UpsertEntitiesResponse& response) {
                return ExpectEqual("the number of entities", response.entities_size(), items);
              }};
}

}  // namespace

absl::Status SweepCommitSizes(Sweep& sweep) {
  return GrowUntilRefused(sweep, "commit", std::function(CommitOfSize));
}

absl::Status SweepEntityBatches(Sweep& sweep) {
  ABSL_RETURN_IF_ERROR(RegisterRuns(sweep.client(), /*batch_limit=*/UINT32_MAX));
  return GrowUntilRefused(sweep, "upsert", std::function(UpsertOfSize));
}

}  // namespace inkwell::bench
