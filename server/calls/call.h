#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/calls/loop.h"
#include "server/calls/parse.h"
#include "server/calls/port.h"

namespace inkwell::server {

// A call that a transport has accepted.
struct Arrival {
  Loop& loop;
  const Route& route;
  std::unique_ptr<Port> port;
};

// One RPC, in serialised messages, from its arrival to its end. It reads only when asked to, and
// writes one message at a time, so that a subclass can pass back-pressure on in both directions.
// Everything here is for the loop's thread.
class Call {
 public:
  // Keeps a call alive; the last one deletes it. It may travel, but must end on the loop's thread.
  class Hold {
   public:
    Hold() = default;
    explicit Hold(Call& call) : call_(&call) { ++call.holds_; }
    Call& operator*() const { return *call_; }
    Call* operator->() const { return call_.get(); }

   private:
    struct LetGo {
      void operator()(Call* call) const {
        if (--call->holds_ == 0) delete call;
      }
    };
    std::unique_ptr<Call, LetGo> call_;
  };

  // For Method::new_call.
  template <typename Subclass>
  static Call* New(Arrival arrival) {
    return new Subclass(std::move(arrival));
  }

  // For the transport: makes the call that the route asks for. Start it next.
  static Hold Accept(Arrival arrival);
  void Start();

  // For the port. A null `message` says that the caller has closed its side, or has gone.
  void OnRead(Received message);
  void OnUnreadable() { Finish(NoRequest()); }
  void OnSent();
  void OnCallerGone();

  // For the loop. These must not end the call's last hold.
  virtual void OnShuttingDown() { Finish(storage::ShuttingDown()); }
  virtual void OnWriterHalted() {}
  // Only after WatchCommits. The watchers share a snapshot of the quick reader.
  virtual void OnAnnouncedCommit() {}
  // Cancels the call if its caller would now get a lower role.
  void OnChangedTokens();
  // The part of the limits that the call holds, if its client has taken nothing since this was
  // asked a second ago. Else 0.
  double StalledShare(storage::TimePoint now);
  void Cancel() { port_->Cancel(); }

  Call(const Call&) = delete;
  virtual ~Call();

  Loop& loop() const { return loop_; }
  storage::Engine& engine() const { return loop_.engine(); }
  const Route& route() const { return route_; }
  Role role() const { return caller_.role; }
  // These are for any thread.
  storage::JobDescription DescribeJob(std::vector<storage::StatementText> statements = {}) const {
    return {caller_.name, std::string(route_.method.name), std::move(statements)};
  }
  const std::atomic<bool>& cancelled() const { return cancelled_; }

 protected:
  explicit Call(Arrival arrival);

  virtual void OnMessage(Received message) = 0;
  // The client has closed its side, or has gone.
  virtual void OnEndOfInput() { Finish(NoRequest()); }
  // A message has left, or was dropped because the client has gone.
  virtual void OnWritten(size_t /*bytes*/) {}
  // The caller has gone, or its deadline has passed.
  virtual void OnCancelled() {}

  struct Backlog {
    size_t memory = 0;
    size_t queued = 0;  // In the engine's queues.
  };
  // What the call holds, while a message waits for its client.
  virtual std::optional<Backlog> backlog() const;

  // Asks for one more message, unless that has been done or none can come. The first is asked for
  // when the call starts.
  void Read();
  void Write(std::string message);
  // Ends the call after the messages written so far. Only the first status counts.
  void Finish(absl::Status status);
  // Write and a successful Finish, which then travel together.
  void FinishWith(std::string message);

  // Runs `work`, which parses a request of `size` bytes, on the loop's side thread, and then `then`
  // on the loop, with its result. `Result` is made from a status, in place of the work, if the
  // caller has gone. It first waits for memory, unless the call `holds_others_up`. One at a time.
  template <typename Result>
  void RunAside(size_t size, bool holds_others_up,
                absl::AnyInvocable<Result(storage::QuickReader&)> work,
                absl::AnyInvocable<void(Result)> then) {
    PostAside(size, holds_others_up,
              [this, hold = Hold(*this), work = std::move(work),
               then = std::move(then)](storage::QuickReader& reader) mutable {
                Result result =
                    cancelled_ ? Result(kCancelled("the caller has gone")) : work(reader);
                work = nullptr;
                loop_.Post([hold = std::move(hold), result = std::move(result),
                            then = std::move(then)]() mutable {
                  std::exchange(then, nullptr)(std::move(result));
                });
              });
  }

  // For a message that has arrived, until it is parsed. Fails if too many wait.
  absl::Status KeepUnparsed(Incoming& message);
  void ForgetUnparsed() { unparsed_.Set(0); }
  size_t unparsed_bytes() const { return unparsed_.bytes(); }

  // For the rest of the call's life. See storage::Connection::AnnounceCommit.
  void WatchCommits();

  // The caller's own deadline, if it gave one, and its cancellation.
  storage::Deadline CallerDeadline() const { return {port_->deadline(), &cancelled_}; }

  size_t unsent_messages() const { return outbox_.size() + (writing_ ? 1 : 0); }
  bool input_ended() const { return input_ended_; }
  bool finishing() const { return status_.has_value(); }

 private:
  void Enqueue(std::string message);
  void SendNext();
  void PostAside(size_t size, bool holds_others_up, SideThread::Task task);

  Loop& loop_;
  const Route& route_;
  const std::unique_ptr<Port> port_;
  Caller caller_;
  const CallLimits::Kind kind_;
  int holds_ = 0;
  std::atomic<bool> cancelled_ = false;
  CallTimer timer_;

  bool reading_ = false;
  bool input_ended_ = false;

  Charge unparsed_{loop_.shared().unparsed};
  bool may_await_turn_ = false;

  std::list<std::string> outbox_;
  std::optional<size_t> writing_;  // The size of the message that the port has.
  Charge unsent_{loop_.limits()};
  std::optional<storage::TimePoint> stalled_since_;
  std::optional<absl::Status> status_;
  bool status_sent_ = false;
};

}  // namespace inkwell::server
