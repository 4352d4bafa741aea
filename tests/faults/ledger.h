// What the callers were told, and whether a database agrees with it.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <vector>

#include "tests/faults/workload.h"

namespace inkwell::test {

// A moment is the number of disk events so far.
inline constexpr size_t kEndOfTime = -1;

struct Outcome {
  const Request* request;
  size_t sent_at = 0;
  size_t answered_at = 0;
  absl::Status status;

  // It succeeded, or failed as it was meant to.
  bool AsPlanned() const;
};

using Ledger = std::vector<Outcome>;  // In the order of the queue.

enum class Promise {
  kAcknowledged,  // Every acknowledged request is there.
  kPrefix,        // Those that are there come before those that are not.
};

// Also: each request is whole or absent, one that was refused or not yet sent at `moment` is
// absent, and there is nothing else.
absl::Status Audit(const Marks& found, const Ledger& ledger, Promise promise,
                   size_t moment = kEndOfTime);

}  // namespace inkwell::test
