#pragma once

#include <vector>

#include "storage/engine/job_queue.h"

namespace inkwell::storage {

// The writer's queue. Jobs that may stall can each take their whole time limit, so other writes
// must not wait behind them all: only one of them is in the line, and the rest wait beside it. Its
// owner's lock guards it; `bytes` may be read without.
class WriteQueue {
 public:
  bool empty() const { return line_.empty(); }
  size_t size() const { return line_.size() + beside_.size(); }
  size_t bytes() const { return line_.bytes() + beside_.bytes(); }
  bool has_callers() const { return line_.has_callers(); }
  Job& front() const { return line_.front(); }
  const JobQueue& line() const { return line_; }
  const JobQueue& beside() const { return beside_; }

  void PushBack(Job* job) {
    (job->may_stall ? beside_ : line_).PushBack(job);
    if (job->may_stall) LetOneIn();
  }

  // For a job that was taken, and must run again.
  void PushFront(Job* job) {
    stalling_in_line_ += job->may_stall ? 1 : 0;
    line_.PushFront(job);
  }

  Job* TakeFront() {
    Job* job = line_.TakeFront();
    NoteLeft(*job);
    return job;
  }

  // Removes the jobs for which `check` fails.
  std::vector<Answer> TakeFailing(absl::FunctionRef<absl::Status(const Job&)> check) {
    std::vector<Answer> failed_beside = beside_.TakeFailing(check);
    std::vector<Answer> failed = line_.TakeFailing(check);
    for (const Answer& answer : failed) NoteLeft(*answer.job);
    failed.append_range(failed_beside);
    return failed;
  }

 private:
  void NoteLeft(const Job& job) {
    if (!job.may_stall) return;
    --stalling_in_line_;
    LetOneIn();
  }

  void LetOneIn() {
    if (stalling_in_line_ > 0 || beside_.empty()) return;
    ++stalling_in_line_;
    line_.PushBack(beside_.TakeFront());
  }

  JobQueue line_;
  JobQueue beside_;
  int stalling_in_line_ = 0;
};

}  // namespace inkwell::storage
