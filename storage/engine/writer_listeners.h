#pragma once

#include <absl/functional/any_invocable.h>

#include "storage/settings.h"

namespace inkwell::storage {

// These are called on the threads that write and sync, so they must not block.
struct WriterListeners {
  // A failed sync or a displaced file has put an end to writing.
  absl::AnyInvocable<void()> on_halt = [] {};

  // A commit that Connection::AnnounceCommit asked about is durable, and its jobs are answered.
  absl::AnyInvocable<void()> on_announced_commit = [] {};

  // A group of jobs has committed, which took `time`. While this is null, commits are not timed.
  absl::AnyInvocable<void(size_t group_size, Duration time)> on_commit = nullptr;
};

}  // namespace inkwell::storage
