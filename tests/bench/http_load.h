#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tests/bench/sample.h"

namespace inkwell::bench {

// One statement in a Hrana pipeline of its own, as libSQL's clients send it.
struct HttpOperation {
  std::string sql;
  std::function<std::string(int64_t number)> args;  // As JSON values.
  std::function<absl::Status(int64_t number, std::string_view response)> check;
};

std::string JsonInteger(int64_t number);

// One thread keeps a request in flight on each of the connections.
absl::StatusOr<Sample> RunHttpLoad(int port, int connections, Extent extent,
                                   const HttpOperation& operation);

}  // namespace inkwell::bench
