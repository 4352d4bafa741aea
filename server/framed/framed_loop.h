#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>
#include <thread>
#include <vector>

#include "base/poller.h"
#include "server/calls/loop.h"

namespace inkwell::server {

// One thread that serves connections to framed sockets.
class FramedLoop final : public Loop {
 public:
  // What the loop's poller has as tags. The loop runs on while any is left.
  class Watcher {
   public:
    explicit Watcher(FramedLoop& loop) : loop_(loop) { loop_.watchers_.insert(this); }
    Watcher(const Watcher&) = delete;
    virtual ~Watcher() { loop_.watchers_.erase(this); }

    // None of these may destroy a watcher; a task of RunSoon may.
    virtual void OnEvent(const Poller::Event& event) = 0;
    // It must then go without waiting for its peer.
    virtual void OnStopping() = 0;
    // Called each second.
    virtual void OnSecond(storage::TimePoint now) = 0;

   protected:
    FramedLoop& loop() const { return loop_; }

   private:
    FramedLoop& loop_;
  };

  FramedLoop(Shared& shared, storage::Engine& engine, Readers readers);

  void Start() override;
  void Stop() override;
  void ShedStalledCalls(double share) override;

  // These are for the loop's thread.
  Poller& poller() { return poller_; }
  void RunSoon(Task task) { soon_.push_back(std::move(task)); }

 private:
  void Run();
  void AwaitEvents();
  bool TakeEvents(std::optional<std::chrono::milliseconds> timeout);
  void RunDueTasks();
  void Wake() override;
  void RunAfter(storage::Duration pause, Task task) override;

  Poller poller_;
  const Descriptor doorbell_;
  bool woken_ = false;
  absl::flat_hash_set<Watcher*> watchers_;
  std::vector<Task> soon_;
  std::vector<Task> due_;
  std::multimap<storage::TimePoint, Task> timed_;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace inkwell::server
