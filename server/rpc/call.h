#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <functional>
#include <optional>

#include "server/rpc/event_loop.h"
#include "server/rpc/parse.h"
#include "server/rpc/service.h"

namespace inkwell::server {

// One RPC, from the wait for its caller to its last event. It deletes itself when no tag is armed
// and nothing else holds it. Everything here is for the loop's thread.
class Call {
 public:
  // Makes a call that waits for the next caller at `endpoint`.
  static void Await(const Endpoint& endpoint);

  Call(const Call&) = delete;
  virtual ~Call();

  // News for all calls, also those that wait for a caller. These must not release the call.
  virtual void OnDrain() {}
  virtual void OnWriterHalted() {}
  // Only after WatchCommits. The watchers share the quick reader, which the loop then releases.
  virtual void OnAnnouncedCommit() {}

  // Cancels the call if its caller would now get a lower role.
  void OnChangedTokens();

  // The part of the limits that the call holds, if its client has taken nothing since this was
  // asked a second ago. Else 0.
  double StalledShare(storage::TimePoint now);
  void Cancel() { context_.TryCancel(); }

 protected:
  // One operation on the completion queue at a time. It holds the call while it is armed.
  class Tag final : public Event {
   public:
    Tag(Call& call, std::function<void(bool ok)> handle)
        : call_(call), handle_(std::move(handle)) {}
    void* Arm();
    bool armed() const { return armed_; }
    void Handle(bool ok) override;

   private:
    Call& call_;
    std::function<void(bool)> handle_;
    bool armed_ = false;
  };

  explicit Call(const Endpoint& endpoint);

  virtual void AskForCaller(void* tag) = 0;
  // The call must end with `admitted` if that is a failure.
  virtual void OnStart(const absl::Status& admitted) = 0;
  // The caller has gone, or its deadline has passed.
  virtual void OnCancelled() {}

  struct Backlog {
    size_t memory = 0;
    size_t queued = 0;  // In the engine's queues.
  };
  // What the call holds, while a message waits for its client.
  virtual std::optional<Backlog> backlog() const = 0;
  void NoteProgress() { stalled_since_.reset(); }

  // Runs `work` on the loop's side thread, and then `then` on the loop, with its result. The call
  // is held meanwhile. `Result` is made from a status, in place of the work, if the caller has
  // gone.
  template <typename Result>
  void RunAside(absl::AnyInvocable<Result(storage::QuickReader&)> work,
                absl::AnyInvocable<void(Result)> then) {
    Hold();
    loop().side_thread().Post([this, work = std::move(work),
                               then = std::move(then)](storage::QuickReader& reader) mutable {
      Result result = cancelled() ? Result(kCancelled("the caller has gone")) : work(reader);
      work = nullptr;
      loop().Post([this, result = std::move(result), then = std::move(then)]() mutable {
        then(std::move(result));
        Release();
      });
    });
  }

  // For the rest of the call's life. See storage::Connection::AnnounceCommit.
  void WatchCommits();

  void Hold() { ++holds_; }
  void Release() {
    if (--holds_ == 0) delete this;
  }

  // The caller's own deadline, if it gave one, and its cancellation.
  storage::Deadline CallerDeadline() const;
  Role role() const { return role_; }
  bool cancelled() const { return cancelled_; }
  const std::atomic<bool>* cancellation() const { return &cancelled_; }

  const Endpoint& endpoint() const { return endpoint_; }
  EventLoop& loop() const { return endpoint_.loop; }
  storage::Engine& engine() const { return loop().engine(); }
  grpc::ServerContext& context() { return context_; }

 private:
  void OnAccepted(bool ok);
  void OnDone();

  const Endpoint endpoint_;
  grpc::ServerContext context_;
  std::atomic<bool> cancelled_ = false;
  Role role_ = Role::kNobody;
  int holds_ = 0;
  bool active_ = false;
  CallLimits::Kind kind_ = CallLimits::kUnary;
  std::optional<storage::TimePoint> stalled_since_;
  Tag accepted_{*this, [this](bool ok) { OnAccepted(ok); }};
  Tag done_{*this, [this](bool) { OnDone(); }};
};

}  // namespace inkwell::server
