#include "tests/bench/http_load.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include <deque>

#include "tests/support/raw_http.h"

namespace inkwell::bench {

std::string JsonInteger(int64_t number) {
  return absl::StrCat(R"({"type":"integer","value":")", number, "\"}");
}

absl::StatusOr<Sample> RunHttpLoad(int port, int connections, Extent extent,
                                   const HttpOperation& operation) {
  struct Sent {
    test::RawHttp connection;
    int64_t number;
    Clock::time_point at;
  };
  Schedule schedule(extent);
  std::vector<Clock::duration> latencies;
  std::deque<Sent> in_flight;
  const auto send_next = [&](test::RawHttp connection) {
    const Clock::time_point now = Clock::now();
    if (const std::optional<int64_t> number = schedule.Next(now)) {
      connection.Send(test::PostOfSql(operation.sql, operation.args(*number)));
      in_flight.emplace_back(std::move(connection), *number, now);
    }
  };
  for (int i = 0; i < connections; ++i) send_next(test::RawHttp(port));
  for (; !in_flight.empty(); in_flight.pop_front()) {
    Sent& oldest = in_flight.front();
    const std::string response = oldest.connection.Read().body;
    latencies.push_back(Clock::now() - oldest.at);
    if (!response.starts_with(R"({"results":[{"type":"ok")")) {
      return absl::InternalError("a request failed: " + response);
    }
    if (operation.check) {
      ABSL_RETURN_IF_ERROR(operation.check(oldest.number, response));
    }
    send_next(std::move(oldest.connection));
  }
  return schedule.Summarise(std::move(latencies));
}

}  // namespace inkwell::bench
