#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <vector>

#include "storage/engine/job.h"

namespace inkwell::storage {

// A job and its answer. Deliver them with no lock held.
struct Answer {
  Job* job;
  absl::Status status;
};

inline void Deliver(std::vector<Answer> answers) {
  for (Answer& answer : answers) answer.job->Finish(std::move(answer.status));
}

// Waiting jobs in order of arrival. Its owner's lock guards it; `bytes` may be read without.
class JobQueue {
 public:
  bool empty() const { return jobs_.empty(); }
  size_t size() const { return jobs_.size(); }
  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  bool has_callers() const { return std::ranges::any_of(jobs_, &Job::has_caller); }
  Job& front() const { return *jobs_.front(); }
  const std::deque<Job*>& jobs() const { return jobs_; }

  void PushBack(Job* job) {
    jobs_.push_back(job);
    SetBytes(bytes() + job->bytes);
  }
  void PushFront(Job* job) {
    jobs_.push_front(job);
    SetBytes(bytes() + job->bytes);
  }

  // Removes the first job that is `wanted`. Null if there is none.
  Job* Take(absl::FunctionRef<bool(const Job*)> wanted) {
    const auto found = std::ranges::find_if(jobs_, wanted);
    if (found == jobs_.end()) return nullptr;
    Job* job = *found;
    jobs_.erase(found);
    SetBytes(bytes() - job->bytes);
    return job;
  }
  Job* TakeFront() {
    return Take([](const Job*) { return true; });
  }

  // Removes the jobs for which `check` fails.
  std::vector<Answer> TakeFailing(absl::FunctionRef<absl::Status(const Job&)> check) {
    std::vector<Answer> failed;
    std::erase_if(jobs_, [&](Job* job) {
      absl::Status status = check(*job);
      if (status.ok()) return false;
      SetBytes(bytes() - job->bytes);
      failed.push_back({job, std::move(status)});
      return true;
    });
    return failed;
  }

 private:
  void SetBytes(size_t bytes) { bytes_.store(bytes, std::memory_order_relaxed); }

  std::deque<Job*> jobs_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace inkwell::storage
