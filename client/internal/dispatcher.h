#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <google/protobuf/arena.h>

#include <atomic>
#include <list>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "client/client.h"
#include "client/internal/call.h"
#include "client/internal/connection.h"
#include "client/internal/lane.h"

namespace inkwell::client_internal {

// A call whose owner waits for it, or is told when it need not. It must live until it is done.
struct Ticket : Call {
  Ticket() { blocking = true; }

  // Optional. It runs on any thread, under the dispatcher's lock.
  absl::AnyInvocable<void()> on_done;
  std::atomic<bool> done = false;
  absl::CondVar wake;
};

// Decides which thread drives the lanes. A hand-off between threads costs as much as a call, so a
// caller starts its own write, and a blocking caller polls for its own reply unless another thread
// is polling already. One background thread runs the callbacks, and polls when they need it to.
class Dispatcher {
 public:
  explicit Dispatcher(std::shared_ptr<Connection> connection);

  // Fails every call and runs the last callbacks. Call it once, before destruction.
  void Close();

  // Stops the calls of one SQL session, until `cancelled` is cleared.
  struct Canceller {
    std::atomic<bool> cancelled = false;
    Call* call = nullptr;  // Guarded by the dispatcher's lock.
  };
  void Cancel(Canceller& canceller) ABSL_LOCKS_EXCLUDED(mutex_);

  template <typename Response, typename Request>
  absl::StatusOr<Response> Await(Method method, const Request& request, CallOptions options,
                                 Canceller* canceller = nullptr) {
    Ticket call;
    Prepare(call, method, request, EffectOf(request), options);
    Run(call, canceller);
    absl::StatusOr<Response> response(std::in_place);
    ABSL_RETURN_IF_ERROR(ParseResponse(call, *response));
    return response;
  }

  template <typename Response, typename Request>
  void Start(Method method, const Request& request, Callback<Response> done, CallOptions options) {
    auto call = std::make_unique<CallbackCall<Response>>(std::move(done));
    Prepare(*call, method, request, EffectOf(request), options);
    Submit(std::move(call));
  }

  // The steps of Await, for a caller that has other things to do meanwhile.
  void Prepare(Call& call, Method method, const google::protobuf::MessageLite& request,
               Effect effect, CallOptions options) const;
  // A ticket that has `on_done` may wait for SendBegun, so that several share a message.
  void Begin(Ticket& ticket) ABSL_LOCKS_EXCLUDED(mutex_);
  void SendBegun() ABSL_LOCKS_EXCLUDED(mutex_);
  // False after some 50 ms. Once it has been true, the ticket may be destroyed.
  bool WaitBriefly(Ticket& ticket) ABSL_LOCKS_EXCLUDED(mutex_);
  // Cancels the call, and waits no longer for its answer than if its deadline had just passed.
  void Stop(Ticket& ticket) ABSL_LOCKS_EXCLUDED(mutex_);
  static absl::Status ParseResponse(const Call& call, google::protobuf::MessageLite& response);

 private:
  struct AsyncCall : Call {
    virtual void Complete(google::protobuf::Arena& arena) = 0;
  };

  template <typename Response>
  struct CallbackCall final : AsyncCall {
    explicit CallbackCall(Callback<Response> done) : done(std::move(done)) {}
    void Complete(google::protobuf::Arena& arena) override {
      auto& parsed = *google::protobuf::Arena::Create<Response>(&arena);
      const absl::Status outcome = ParseResponse(*this, parsed);
      if (!done) return;
      done(outcome.ok() ? absl::StatusOr<const Response&>(parsed) : outcome);
    }
    Callback<Response> done;
  };

  void Run(Ticket& call, Canceller* canceller) ABSL_LOCKS_EXCLUDED(mutex_);
  void Submit(std::unique_ptr<AsyncCall> call) ABSL_LOCKS_EXCLUDED(mutex_);
  void RunBackground() ABSL_LOCKS_EXCLUDED(mutex_);

  void Enqueue(Call& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Polls once, or else waits until the thread that does has finished the call or has left.
  void Attend(Ticket& call, absl::Duration limit) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Sends what has been enqueued.
  void Flush() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Waits, unlocked, for one event or one tick.
  void Poll() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Takes the events that happened while no thread was polling.
  void CatchUp() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeEvents() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Handle(QueueEvent event) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Advances a unary lane, and destroys it when its work is done.
  void Tend(Lane& lane, Clock::time_point now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Hands the finished calls to their threads.
  void Announce() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Makes sure that some thread polls, if any call waits.
  void WakePoller() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::shared_ptr<Connection> connection_;
  Links links_;

  absl::Mutex mutex_;
  std::vector<Call*> finished_ ABSL_GUARDED_BY(mutex_);
  Lane pipeline_ ABSL_GUARDED_BY(mutex_);
  // A stream that is full of waiting writes must not hold up the transaction that they wait for.
  Lane sessions_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Lane*, std::unique_ptr<Lane>> unary_ ABSL_GUARDED_BY(mutex_);

  bool polling_ ABSL_GUARDED_BY(mutex_) = false;
  Clock::time_point last_poll_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point last_answer_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point next_tick_ ABSL_GUARDED_BY(mutex_);
  std::list<Ticket*> followers_ ABSL_GUARDED_BY(mutex_);

  size_t unanswered_async_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<std::unique_ptr<AsyncCall>> answered_async_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  absl::CondVar wake_background_;
  std::thread::id background_id_ ABSL_GUARDED_BY(mutex_);
  std::thread background_;  // Last, because it starts at once.
};

}  // namespace inkwell::client_internal
