// Seeded random tables and query trees.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/relations/interpreter.h"

namespace inkwell::test {

struct RandomData {
  Tables tables;
  std::vector<v1::Statement> statements;  // They make the same tables in SQL.
};
// The indexes are on the (group keys, sort keys) that random representatives favour.
RandomData MakeRandomData(uint32_t seed, bool indexed);

struct RandomQuery {
  v1::RunRelationRequest request;
  bool ordered = false;
  bool careless = false;  // A guard or a tie-breaker was left out, so it may be refused.
  std::set<std::string> features;
};
RandomQuery MakeRandomQuery(uint32_t seed);

}  // namespace inkwell::test
