// The meaning of a relation query, in nested loops. It shares no code with the daemon.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "inkwell/v1/relation.pb.h"

namespace inkwell::test {

// Values by name. A missing field is a value with nothing set.
using Record = std::map<std::string, v1::Value>;
using Tables = std::map<std::string, std::vector<Record>>;

// The rows of `request` with their source rows, ignoring its limit. It fails the test on meeting
// what the compiler must have refused: a tie, or a comparison of null or missing. Every field
// reference, and the query, must name a binding; the query must list its fields.
std::vector<v1::Row> Interpret(const v1::RunRelationRequest& request, const Tables& tables);

}  // namespace inkwell::test
