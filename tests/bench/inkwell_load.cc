#include "tests/bench/inkwell_load.h"

#include <latch>

namespace inkwell::bench {
namespace {

// Chains of calls in which each reply starts the next call. The client runs one callback at a time.
class CallChains {
 public:
  CallChains(Client& client, int count, Extent extent, const InkwellOperation& operation)
      : client_(client),
        operation_(operation),
        requests_(count, operation.request),
        running_(count),
        schedule_(extent) {}

  absl::StatusOr<Sample> Run() {
    for (v1::ExecuteRequest& request : requests_) Continue(request, Clock::now());
    running_.wait();
    ABSL_RETURN_IF_ERROR(status_);
    return schedule_.Summarise(std::move(latencies_));
  }

 private:
  void Continue(v1::ExecuteRequest& request, Clock::time_point start) {
    const auto number = schedule_.Next(start);
    if (!number) return running_.count_down();
    if (operation_.bind) operation_.bind(*number, request);
    client_.Execute(request, [this, &request, number = *number,
                              start](const absl::StatusOr<const v1::ExecuteResponse&>& response) {
      const Clock::time_point end = Clock::now();
      latencies_.push_back(end - start);
      status_.Update(response.status());
      if (response.ok() && operation_.check) status_.Update(operation_.check(number, *response));
      if (!status_.ok()) return running_.count_down();
      Continue(request, end);
    });
  }

  Client& client_;
  const InkwellOperation& operation_;
  std::vector<v1::ExecuteRequest> requests_;
  std::latch running_;
  Schedule schedule_;
  std::vector<Clock::duration> latencies_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Sample> RunLoad(Client& client, int in_flight, Extent extent,
                               const InkwellOperation& operation) {
  if (in_flight > 1) return CallChains(client, in_flight, extent, operation).Run();
  v1::ExecuteRequest request = operation.request;
  return RunInTurn(extent, [&](int64_t number) -> absl::Status {
    if (operation.bind) operation.bind(number, request);
    ABSL_ASSIGN_OR_RETURN(const v1::ExecuteResponse response, client.Execute(request));
    return operation.check ? operation.check(number, response) : absl::OkStatus();
  });
}

void SetIntegers(v1::Statement& statement, std::initializer_list<int64_t> values) {
  int index = 0;
  for (const int64_t value : values) statement.mutable_args(index++)->set_integer(value);
}

}  // namespace inkwell::bench
