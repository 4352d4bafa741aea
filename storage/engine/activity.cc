// How the writer and the pool show and stop their jobs. Each does so under its own lock, which a
// job leaves before it is finished, so no job can go away meanwhile.
#include "storage/engine/activity.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <ranges>

#include "base/text.h"
#include "storage/engine/engine.h"
#include "storage/engine/read_pool.h"
#include "storage/engine/writer.h"
#include "storage/sqlite/shown_sql.h"

namespace inkwell::storage {
namespace {

// Leaves room for the rest of an error's message.
constexpr size_t kMaxSqlInError = 500;

Activity WaitingActivity(Job& job, bool writes) {
  static std::atomic<uint64_t> last_id = 0;
  if (job.id == 0) job.id = ++last_id;
  return {.id = job.id,
          .description = job.Describe(),
          .writes = writes,
          .age = Clock::now() - job.queued_at};
}

Activity StartedActivity(Job& job, bool writes) {
  Activity activity = WaitingActivity(job, writes);
  activity.state = job.WaitsForCaller() ? Activity::State::kIdle : Activity::State::kRunning;
  return activity;
}

void ListWaiters(const JobQueue& queue, bool writes, ActivityList& list) {
  for (Job* job : queue.jobs() | std::views::take(kMaxListedWaiters)) {
    list.activities.push_back(WaitingActivity(*job, writes));
  }
}

absl::Status NoSuchActivity(uint64_t id) {
  return kUnknownActivity("nothing with the id ", id, " is running or waiting; it may have ended");
}

// `jobs` may hold nulls.
bool StopJobAmong(auto&& jobs, uint64_t id) {
  const auto found =
      std::ranges::find_if(jobs, [id](const Job* job) { return job != nullptr && job->id == id; });
  if (found == std::ranges::end(jobs)) return false;
  (*found)->Stop(kCancelledByOperator);
  return true;
}

}  // namespace

// Each statement is stripped alone, or an unclosed quote in one would expose the next one's
// strings.
std::string Activity::ShownSql() const {
  std::string shown;
  for (const auto& [text, is_sql] : description.statements) {
    absl::StrAppend(&shown, shown.empty() ? "" : "; ",
                    is_sql ? WithoutLiterals(text) : Printable(text));
  }
  return Excerpt(shown, kMaxShownSqlSize);
}

absl::Status TimedOutBehind(std::string_view what) {
  return kTimedOut("the deadline passed, and nothing was changed; the write waited behind ", what);
}

ActivityList Engine::ListActivity() const {
  ActivityList list;
  if (writer_) writer_->Report(list);
  read_pool_->Report(list);
  std::ranges::stable_sort(list.activities, std::greater(), &Activity::age);
  return list;
}

absl::Status Engine::Cancel(uint64_t id) {
  if (id == 0) return NoSuchActivity(id);  // Every job that has not been shown has this one.
  absl::Status status = read_pool_->Cancel(id);
  return status.ok() || !writer_ ? status : writer_->Cancel(id);
}

void Writer::Report(ActivityList& list) const {
  absl::MutexLock lock(mutex_);
  list.locked_out = locked_out_;
  for (Job* job : awaiting_sync_ | std::views::take(kMaxListedWaiters)) {
    list.activities.push_back(StartedActivity(*job, /*writes=*/true));
  }
  for (Job* job : taken_) {
    list.activities.push_back(StartedActivity(*job, /*writes=*/true));
    list.activities.back().holds_writer = job == taken_.back();
  }
  ListWaiters(queue_.line(), /*writes=*/true, list);
  ListWaiters(queue_.beside(), /*writes=*/true, list);
}

absl::Status Writer::Cancel(uint64_t id) {
  absl::MutexLock lock(mutex_);
  if ((committing_ && std::ranges::contains(taken_, id, &Job::id)) ||
      std::ranges::contains(awaiting_sync_, id, &Job::id)) {
    return kAlreadyCommitting("it is too late to cancel ", id, ", whose commit has begun");
  }
  const bool found = StopJobAmong(taken_, id) || StopJobAmong(queue_.line().jobs(), id) ||
                     StopJobAmong(queue_.beside().jobs(), id);
  return found ? absl::OkStatus() : NoSuchActivity(id);
}

absl::Status Writer::TimedOutInQueue() const {
  if (locked_out_) return TimedOutBehind("another process's lock on the database");
  if (taken_.empty()) return TimedOutBehind("earlier writes or a checkpoint");
  const Activity holder = StartedActivity(*taken_.back(), /*writes=*/true);
  const std::string sql = Excerpt(holder.ShownSql(), kMaxSqlInError);
  const std::string_view state = committing_                              ? "committing"
                                 : holder.state == Activity::State::kIdle ? "idle"
                                                                          : "running";
  return WithMetadata(
      TimedOutBehind(absl::StrCat("activity ", holder.id, " (", holder.description.method, ", ",
                                  state, ", ", holder.age / std::chrono::milliseconds(1),
                                  " ms old)", sql.empty() ? "" : ": ", sql)),
      "behind", holder.id);
}

void ReadPool::Report(ActivityList& list) {
  absl::MutexLock lock(mutex_);
  for (const Reader& reader : readers_) {
    if (reader.job == nullptr) continue;
    list.activities.push_back(StartedActivity(*reader.job, /*writes=*/false));
  }
  ListWaiters(queue_, /*writes=*/false, list);
}

absl::Status ReadPool::Cancel(uint64_t id) {
  absl::MutexLock lock(mutex_);
  const bool found = StopJobAmong(readers_ | std::views::transform(&Reader::job), id) ||
                     StopJobAmong(queue_.jobs(), id);
  return found ? absl::OkStatus() : NoSuchActivity(id);
}

}  // namespace inkwell::storage
