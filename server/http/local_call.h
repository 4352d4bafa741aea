#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "server/http/http_loop.h"

namespace inkwell::server::http {

// A call that the daemon makes to itself for an HTTP client, so that it meets the same roles,
// limits and metrics as any other. Make it on its loop; after that, any one loop may use it.
class LocalCall {
 public:
  LocalCall(HttpLoop& loop, const Route& route, const Credentials& credentials);
  LocalCall(const LocalCall&) = delete;
  ~LocalCall();

  // Sends one message, and gives the next that comes back, or else why the call has ended. That
  // is OUTCOME_UNKNOWN if the call was cancelled meanwhile.
  Async<absl::StatusOr<std::string>> Exchange(std::string message);

  // Ends the call and what it has open. An Exchange that is waiting then fails.
  void Cancel();

 private:
  class Line;
  class LocalPort;

  const std::shared_ptr<Line> line_;
};

}  // namespace inkwell::server::http
