#pragma once

#include <grpcpp/completion_queue.h>

#include <memory>
#include <thread>

#include "server/calls/loop.h"
#include "server/grpc/grpc_internals.h"

namespace inkwell::server {

// What a completion queue hands back.
class Event {
 public:
  virtual void Handle(bool ok) = 0;

 protected:
  ~Event() = default;
};

// One thread that serves a completion queue.
class EventLoop final : public Loop, private Event {
 public:
  EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, Shared& shared,
            storage::Engine& engine, Readers readers)
      : Loop(shared, engine, std::move(readers)), queue_(std::move(queue)) {}

  void Start() override;
  // The gRPC server must have shut down.
  void Stop() override;

  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // For the loop's thread. It runs on while any port is left, with a caller or waiting for one.
  void AddPort() { ++ports_; }
  void RemovePort() { --ports_; }

 private:
  void Run();
  void TakeArrivedEvents();
  void Wake() override { doorbell_.Ring(); }
  void RunAfter(storage::Duration pause, Task task) override;
  void Handle(bool /*ok*/) override { RunPosted(); }

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  Doorbell doorbell_{*queue_, static_cast<Event*>(this)};
  size_t ports_ = 0;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace inkwell::server
