// A mixed workload, in which each request knows what it leaves in the database.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "inkwell/v1/database.pb.h"
#include "storage/engine/engine.h"
#include "tests/faults/disk.h"

namespace inkwell::test {

// The contents of a database, as named amounts. They are the sum of those of its requests.
using Marks = std::map<std::string, int64_t>;

absl::StatusOr<Marks> ReadMarks(storage::Connection& connection);

struct Request {
  enum class Access { kGrouped, kExclusive, kOutsideTransaction, kInteractive };

  std::string witness;  // A mark of this request alone, if it has any.
  Marks marks;
  Access access = Access::kGrouped;
  std::function<absl::Status(storage::Engine&, storage::Connection&)> run;
  std::vector<v1::TransactRequest> transcript;  // For kInteractive, in place of `run`.
  bool doomed = false;                          // It writes, and then breaks a constraint.
  bool repeatable = false;                      // A second one is answered as a replay.
};

struct Step {
  enum class Kind { kWrite, kRead, kRestart };

  std::string name;
  Kind kind = Kind::kWrite;
  std::vector<Request> requests;  // Queued together.
};

using Script = std::vector<Step>;

// Creates the schema, and then has each kind of step `rounds` times, in a random order.
Script MixedScript(int rounds, Random& random);

// Creates the schema, and then writes one row of about `bytes`, and a small one.
Script ScriptWithOneWrite(size_t bytes);

// As MixedScript, but with no step that reads, restarts or asks for a checkpoint.
Script ScriptOfWrites(int rounds, Random& random);

Request CheckpointRequest();

}  // namespace inkwell::test
