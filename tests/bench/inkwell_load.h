// Keeps a number of calls in flight on Inkwell.
#pragma once

#include <functional>
#include <initializer_list>
#include <latch>

#include "client/client.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {

template <typename Request, typename Response>
struct Operation {
  Request request;

  // Both optional. `bind` gets a copy of `request` as an earlier operation left it.
  std::function<void(int64_t, Request&)> bind;
  std::function<absl::Status(int64_t, const Response&)> check;
};
using InkwellOperation = Operation<v1::ExecuteRequest, v1::ExecuteResponse>;

// The client's call for each type of request: blocking, or with a callback.
template <typename... Done>
auto Send(Client& client, const v1::ExecuteRequest& request, Done... done) {
  return client.Execute(request, std::move(done)...);
}
template <typename... Done>
auto Send(Client& client, const v1::CommitRequest& request, Done... done) {
  return client.Commit(request, std::move(done)...);
}
template <typename... Done>
auto Send(Client& client, const v1::UpsertEntitiesRequest& request, Done... done) {
  return client.UpsertEntities(request, std::move(done)...);
}

// Chains of calls in which each reply starts the next call. The client runs one callback at a time.
template <typename Request, typename Response>
class CallChains {
 public:
  CallChains(Client& client, int count, Extent extent,
             const Operation<Request, Response>& operation)
      : client_(client),
        operation_(operation),
        requests_(count, operation.request),
        running_(count),
        schedule_(extent) {}

  absl::StatusOr<Sample> Run() {
    for (Request& request : requests_) Continue(request, Clock::now());
    running_.wait();
    ABSL_RETURN_IF_ERROR(status_);
    return schedule_.Summarise(std::move(latencies_));
  }

 private:
  void Continue(Request& request, Clock::time_point start) {
    const auto number = schedule_.Next(start);
    if (!number) return running_.count_down();
    if (operation_.bind) operation_.bind(*number, request);
    Send(
        client_, request,
        [this, &request, number = *number, start](const absl::StatusOr<const Response&>& response) {
          const Clock::time_point end = Clock::now();
          latencies_.push_back(end - start);
          status_.Update(response.status());
          if (response.ok() && operation_.check)
            status_.Update(operation_.check(number, *response));
          if (!status_.ok()) return running_.count_down();
          Continue(request, end);
        });
  }

  Client& client_;
  const Operation<Request, Response>& operation_;
  std::vector<Request> requests_;
  std::latch running_;
  Schedule schedule_;
  std::vector<Clock::duration> latencies_;
  absl::Status status_;
};

// Makes one blocking call. `request` is the caller's own copy of the operation's.
template <typename Request, typename Response>
absl::Status CallOnce(Client& client, const Operation<Request, Response>& operation,
                      Request& request, int64_t number) {
  if (operation.bind) operation.bind(number, request);
  ABSL_ASSIGN_OR_RETURN(const Response response, Send(client, request));
  return operation.check ? operation.check(number, response) : absl::OkStatus();
}

// One in flight is a caller that blocks; more are asynchronous calls.
template <typename Request = v1::ExecuteRequest, typename Response = v1::ExecuteResponse>
absl::StatusOr<Sample> RunLoad(Client& client, int in_flight, Extent extent,
                               const Operation<Request, Response>& operation) {
  if (in_flight > 1) return CallChains(client, in_flight, extent, operation).Run();
  Request request = operation.request;
  return RunInTurn(extent,
                   [&](int64_t number) { return CallOnce(client, operation, request, number); });
}

// With blocking callers, `bind` and `check` must be thread-safe.
inline absl::StatusOr<Sample> RunLoad(InkwellDatabase& inkwell, const Calls& calls, Extent extent,
                                      const InkwellOperation& operation) {
  if (calls.callers == Callers::kOne)
    return RunLoad(calls.client(inkwell), calls.in_flight, extent, operation);
  if (calls.callers == Callers::kProcesses) {
    return calls.RunProcesses(/*on_postgres=*/false, inkwell.options().address, extent);
  }
  return RunOnThreads(calls.in_flight, extent, [&](int, Schedule& schedule, auto& latencies) {
    v1::ExecuteRequest request = operation.request;
    return Drain(schedule, latencies, [&](int64_t number) {
      return CallOnce(calls.client(inkwell), operation, request, number);
    });
  });
}

// For Workload::RunCaller.
inline absl::Status CallFromProcess(const CallerJob& job, const InkwellOperation& on_inkwell,
                                    const PgOperation& on_postgres, Turns& turns) {
  if (job.on_postgres) return CallFromProcess(job.address, on_postgres, turns);
  Client client({.address = job.address});
  ABSL_RETURN_IF_ERROR(client.Execute(Sql("SELECT 1")).status());
  v1::ExecuteRequest request = on_inkwell.request;
  return turns.Take([&](Schedule& schedule, auto& latencies) {
    return Drain(schedule, latencies,
                 [&](int64_t number) { return CallOnce(client, on_inkwell, request, number); });
  });
}

// `callers` threads on one client, each with a SQL session.
inline absl::StatusOr<Sample> RunSessions(
    Client& client, int callers, Extent extent,
    const std::function<absl::Status(SqlSession&, int64_t)>& transaction) {
  return RunOnThreads(callers, extent, [&](int, Schedule& schedule, auto& latencies) {
    SqlSession session = client.OpenSession();
    return Drain(schedule, latencies, std::bind_front(transaction, std::ref(session)));
  });
}

// The entity "runs": a `tenant`, an `id` and a `payload`. A `batch_limit` of 0 is the default one.
inline absl::Status RegisterRuns(Client& client, uint32_t batch_limit = 0) {
  const auto text = [](std::string_view name) { return ContractFor(name, v1::SCALAR_KIND_STRING); };
  v1::EntityMapping mapping =
      MappingOf("runs", {text("tenant"), text("id"), text("payload")}, "id", "tenant");
  mapping.set_batch_limit(batch_limit);
  return client.RegisterEntity(Registration(std::move(mapping))).status();
}

// Replaces the first positional values of a statement with integers.
inline void SetIntegers(v1::Statement& statement, std::initializer_list<int64_t> values) {
  int index = 0;
  for (const int64_t value : values) statement.mutable_args(index++)->set_integer(value);
}

}  // namespace inkwell::bench
