#include "client/cli/bulk/batch_sender.h"

#include <utility>

#include "base/error.h"

namespace inkwell::cli {

bool BatchSender::full() const {
  constexpr size_t kBatchBytes = 512 << 10;
  return rows_.size() >= kBatchBytes;
}

absl::Status BatchSender::Send(std::string statement, Explainer explain) {
  const int count = rows_.count();
  v1::Statement batch;
  batch.set_sql(std::move(statement));
  std::exchange(rows_, {}).Pack(count, *batch.mutable_packed_batch());
  ABSL_RETURN_IF_ERROR(Wait());
  if (count == 0) return absl::OkStatus();
  running_ = std::async(std::launch::async,
                        [this, batch = std::move(batch),
                         explain = std::move(explain)]() mutable -> absl::StatusOr<uint64_t> {
                          const auto results = sql_.Execute(batch, options_);
                          if (results.ok()) return results->at(0).rows_changed();
                          return explain ? explain(results.status(), batch.packed_batch())
                                         : results.status();
                        });
  return absl::OkStatus();
}

absl::Status BatchSender::Wait() {
  if (!running_.valid()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const uint64_t changed, running_.get());
  changes_ += changed;
  return absl::OkStatus();
}

}  // namespace inkwell::cli
