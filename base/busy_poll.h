#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>

namespace inkwell {

// Asks `ready` until it says yes or `limit` has passed, and gives its last answer. Call it before
// a wait that is likely to be short: waking a thread takes longer than a point read does.
//
// It yields the core between tries, so the thread that it waits for can have it. A thread whose
// polls have cost more than they saved gets false at once, for a while.
bool BusyPoll(std::chrono::nanoseconds limit, absl::FunctionRef<bool()> ready);

}  // namespace inkwell
