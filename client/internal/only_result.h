#pragma once

#include <absl/status/statusor.h>

#include <utility>

#include "inkwell/v1/statement.pb.h"

namespace inkwell::client_internal {

// The result in the response to a request of one statement.
template <typename Response>
absl::StatusOr<v1::StatementResult> OnlyResult(absl::StatusOr<Response> response) {
  if (!response.ok()) return std::move(response).status();
  if (response->results_size() != 1) {
    return absl::InternalError("the daemon did not send one result for one statement");
  }
  return std::move(*response->mutable_results(0));
}

}  // namespace inkwell::client_internal
