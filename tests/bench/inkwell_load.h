// Keeps a number of Execute calls in flight on Inkwell.
#pragma once

#include <functional>

#include "client/client.h"
#include "tests/bench/sample.h"

namespace inkwell::bench {

struct InkwellOperation {
  v1::ExecuteRequest request;

  // Both optional. `bind` gets a copy of `request` as an earlier operation left it.
  std::function<void(int64_t, v1::ExecuteRequest&)> bind;
  std::function<absl::Status(int64_t, const v1::ExecuteResponse&)> check;
};

// One in flight is a caller that blocks; more are asynchronous calls.
absl::StatusOr<Sample> RunLoad(Client& client, int in_flight, Extent extent,
                               const InkwellOperation& operation);

// Replaces the first positional values of a statement with integers.
void SetIntegers(v1::Statement& statement, std::initializer_list<int64_t> values);

}  // namespace inkwell::bench
