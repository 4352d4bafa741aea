#include "tests/bench/postgres_load.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_format.h>
#include <poll.h>

#include <deque>
#include <span>

namespace inkwell::bench {
namespace {

// One connection in pipeline mode. A sync after each operation makes it a transaction of its own.
class PgPipeline {
 public:
  PgPipeline(PgConnection connection, const PgOperation& operation, size_t depth)
      : connection_(std::move(connection)), operation_(&operation), depth_(depth) {}

  int socket() const { return PQsocket(connection_.get()); }
  bool idle() const { return sent_.empty(); }

  // Tops the pipeline up, in one write.
  absl::Status Fill(Schedule& schedule) {
    const Clock::time_point now = Clock::now();
    while (sent_.size() < depth_) {
      const auto number = schedule.Next(now);
      if (!number) break;
      ABSL_RETURN_IF_ERROR(operation_->send(*number, connection_));
      if (PQsendPipelineSync(connection_.get()) == 0) return connection_.LastError();
      sent_.emplace_back(*number, now);
    }
    return PQflush(connection_.get()) == 0 ? absl::OkStatus() : connection_.LastError();
  }

  // Takes the results that have arrived.
  absl::Status Collect(std::vector<Clock::duration>& latencies) {
    if (PQconsumeInput(connection_.get()) == 0) return connection_.LastError();
    const Clock::time_point now = Clock::now();
    while (!idle() && PQisBusy(connection_.get()) == 0) {
      PGresult* next = PQgetResult(connection_.get());
      if (next == nullptr) continue;  // The end of one statement's results.
      ABSL_ASSIGN_OR_RETURN(const PgResult result, connection_.Adopt(next));
      const auto [number, start] = sent_.front();
      if (PQresultStatus(next) == PGRES_PIPELINE_SYNC) {
        latencies.push_back(now - start);
        sent_.pop_front();
      } else if (operation_->check) {
        ABSL_RETURN_IF_ERROR(operation_->check(number, next));
      }
    }
    return absl::OkStatus();
  }

 private:
  PgConnection connection_;
  const PgOperation* operation_;
  size_t depth_;
  std::deque<std::pair<int64_t, Clock::time_point>> sent_;
};

absl::Status Drive(std::span<PgPipeline> pipelines, Schedule& schedule,
                   std::vector<Clock::duration>& latencies) {
  std::vector<pollfd> sockets;
  for (PgPipeline& pipeline : pipelines) {
    ABSL_RETURN_IF_ERROR(pipeline.Fill(schedule));
    sockets.push_back({.fd = pipeline.socket(), .events = POLLIN});
  }
  while (!std::ranges::all_of(pipelines, &PgPipeline::idle)) {
    if (poll(sockets.data(), sockets.size(), -1) < 0) return absl::ErrnoToStatus(errno, "poll");
    for (size_t i = 0; i < sockets.size(); ++i) {
      if (sockets[i].revents == 0) continue;
      ABSL_RETURN_IF_ERROR(pipelines[i].Collect(latencies));
      ABSL_RETURN_IF_ERROR(pipelines[i].Fill(schedule));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<PgConnection> ConnectFor(const std::string& connection_string,
                                        const PgOperation& operation) {
  ABSL_ASSIGN_OR_RETURN(PgConnection connection, PgConnection::Open(connection_string));
  ABSL_RETURN_IF_ERROR(connection.Prepare(PgOperation::kName, operation.sql));
  if (operation.other_sql != nullptr) {
    ABSL_RETURN_IF_ERROR(connection.Prepare(PgOperation::kOtherName, operation.other_sql));
  }
  if (PQenterPipelineMode(connection.get()) == 0) return connection.LastError();
  return connection;
}

}  // namespace

std::string Split::ToString() const {
  return absl::StrFormat("%d connections x %d deep, %d threads", connections, depth, threads);
}

std::vector<Split> Splits(int in_flight, bool pipelined) {
  std::vector<Split> splits;
  for (int connections = pipelined ? 1 : std::min(in_flight, 8); connections <= in_flight;
       connections *= 2) {
    const int depth = pipelined ? in_flight / connections : 1;
    splits.push_back({connections, depth, 1});
    if (connections > 1) splits.push_back({connections, depth, 2});
  }
  return splits;
}

absl::StatusOr<Sample> RunLoad(const PostgresServer& server, Split split, Extent extent,
                               const PgOperation& operation) {
  std::vector<PgPipeline> pipelines;
  pipelines.reserve(split.connections);
  for (int i = 0; i < split.connections; ++i) {
    ABSL_ASSIGN_OR_RETURN(PgConnection connection,
                          ConnectFor(server.connection_string(), operation));
    pipelines.emplace_back(std::move(connection), operation, split.depth);
  }
  const size_t share = split.connections / split.threads;
  return RunOnThreads(split.threads, extent, [&](int thread, Schedule& schedule, auto& latencies) {
    return Drive(std::span(pipelines).subspan(thread * share, share), schedule, latencies);
  });
}

absl::Status CallFromProcess(const std::string& connection_string, const PgOperation& operation,
                             Turns& turns) {
  ABSL_ASSIGN_OR_RETURN(PgConnection connection, ConnectFor(connection_string, operation));
  PgPipeline pipeline(std::move(connection), operation, 1);
  return turns.Take([&](Schedule& schedule, auto& latencies) {
    return Drive({&pipeline, 1}, schedule, latencies);
  });
}

absl::StatusOr<Sample> RunTransactions(
    const PostgresServer& server, int callers, Extent extent,
    std::span<const char* const> statements,
    const std::function<absl::Status(PgConnection&, int64_t)>& transaction) {
  std::vector<PgConnection> connections(callers);
  for (PgConnection& connection : connections) {
    ABSL_ASSIGN_OR_RETURN(connection, PgConnection::Open(server));
    for (const char* sql : {"BEGIN", "COMMIT"}) ABSL_RETURN_IF_ERROR(connection.Prepare(sql, sql));
    for (const char* sql : statements) ABSL_RETURN_IF_ERROR(connection.Prepare(sql, sql));
    if (PQenterPipelineMode(connection.get()) == 0) return connection.LastError();
  }
  return RunOnThreads(callers, extent, [&](int thread, Schedule& schedule, auto& latencies) {
    return Drain(schedule, latencies, std::bind_front(transaction, std::ref(connections[thread])));
  });
}

}  // namespace inkwell::bench
