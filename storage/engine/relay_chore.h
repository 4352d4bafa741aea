#pragma once

#include <absl/synchronization/notification.h>

#include <atomic>
#include <memory>
#include <string>
#include <utility>

#include "storage/engine/engine.h"

namespace inkwell::storage {

// Upkeep that reads much and writes little. A pass goes back and forth between a reader, which
// works out a few changes, and the writer, which only stores them. Each leg queues behind the
// callers. `Work` has:
//
//   void Begin();                      // Starts a pass afresh.
//   absl::Status Read(Connection&);
//   absl::Status Write(Connection&);
//   bool has_writes() const;           // Whether Write comes next.
//   bool done() const;
template <typename Work>
class RelayChore final : public Job {
 public:
  // Starts a pass now, and another after each `interval`. Returns once the first Read has ended,
  // so that the Write which follows it is ahead of later callers. The engine keeps the chore.
  static void Add(Engine& engine, const std::string& name, Duration interval) {
    if (engine.settings().read_only) return;
    const auto chore = std::make_shared<RelayChore>(engine, name);
    chore->StartPass();
    chore->first_leg_ended_.WaitForNotification();
    engine.AddChore(name, interval, [chore](Connection&) -> absl::StatusOr<bool> {
      chore->StartPass();
      return false;
    });
  }

  RelayChore(Engine& engine, std::string name) : engine_(engine), name_(std::move(name)) {
    has_caller = false;
  }

  absl::Status Run(Connection& connection) override {
    return connection.read_only() ? work_.Read(connection) : work_.Write(connection);
  }

  void Finish(absl::Status status) override {
    const bool first = std::exchange(on_first_leg_, false);
    if (status.ok() && !work_.done()) {
      SubmitLeg();
    } else {
      LogChoreFailure(name_, status);
      Renew();
      in_pass_ = false;
    }
    if (first) first_leg_ended_.Notify();
  }

  JobDescription Describe() const override { return {.method = name_}; }

 private:
  void StartPass() {
    if (in_pass_.exchange(true)) return;
    work_.Begin();
    SubmitLeg();
  }

  void SubmitLeg() {
    exclusive = work_.has_writes();
    engine_.Submit(exclusive ? Engine::Side::kWrite : Engine::Side::kRead, this);
  }

  Engine& engine_;
  const std::string name_;
  Work work_;
  std::atomic<bool> in_pass_ = false;
  bool on_first_leg_ = true;
  absl::Notification first_leg_ended_;
};

}  // namespace inkwell::storage
