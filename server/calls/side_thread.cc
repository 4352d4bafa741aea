#include "server/calls/side_thread.h"

namespace inkwell::server {

SideThread::~SideThread() {
  absl::MutexLock lock(mutex_);
  stopping_ = true;
}

void SideThread::Post(Task task) {
  absl::MutexLock lock(mutex_);
  tasks_.push_back(std::move(task));
}

void SideThread::Run() {
  while (true) {
    Task task;
    {
      absl::MutexLock lock(mutex_, absl::Condition(this, &SideThread::HasNews));
      if (tasks_.empty()) return;
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    const storage::QuickReader::Scope snapshot(*reader_);
    task(*reader_);
  }
}

}  // namespace inkwell::server
