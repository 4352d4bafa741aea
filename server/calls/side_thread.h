#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <thread>

#include "storage/engine/quick_reader.h"

namespace inkwell::server {

// Parses and plans the large requests of one event loop, which would hold up its other calls. It
// takes one at a time, and that bounds the memory of planning.
class SideThread {
 public:
  using Task = absl::AnyInvocable<void(storage::QuickReader&)>;

  explicit SideThread(std::unique_ptr<storage::QuickReader> reader)
      : reader_(std::move(reader)), thread_([this] { Run(); }) {}
  // Runs the tasks that are left.
  ~SideThread();

  // Tasks run in order, and share no snapshot.
  void Post(Task task);

 private:
  void Run();
  bool HasNews() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return stopping_ || !tasks_.empty(); }

  const std::unique_ptr<storage::QuickReader> reader_;
  absl::Mutex mutex_;
  std::deque<Task> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace inkwell::server
