#pragma once

#include <absl/functional/any_invocable.h>

namespace inkwell::storage {

// These are called on the writer's thread, so they must not block.
struct WriterListeners {
  // A failed sync has put an end to writing.
  absl::AnyInvocable<void()> on_halt = [] {};

  // A commit that Connection::AnnounceCommit asked about is durable, and its jobs are answered.
  absl::AnyInvocable<void()> on_announced_commit = [] {};
};

}  // namespace inkwell::storage
