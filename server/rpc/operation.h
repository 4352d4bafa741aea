#pragma once

#include <google/protobuf/arena.h>

#include <optional>

#include "server/rpc/event_loop.h"
#include "server/rpc/method.h"
#include "server/rpc/parse.h"

namespace inkwell::server {

// One request and its response, on their way through the engine. Unary and Pipeline calls both go
// through here, which is why they mean the same.
class Operation : public storage::Job {
 public:
  // The outcome of an operation that is settled, or nothing for one that is to be queued.
  using Outcome = std::optional<absl::Status>;

  // `request` is on the arena.
  absl::Status Parse(std::string_view wire, Message& request) {
    off_arena_ = wire.size();
    return ParseRequest(wire, context_.engine.settings(), request, charge_);
  }
  // Plans the operation, and runs it on the context's reader if it is a brief read. If that did not
  // settle it, queue it on `side`. Release the reader afterwards.
  Outcome Start(const Method& method, const Message& request, Message& response);
  storage::Engine::Side side() const;

  google::protobuf::Arena& arena() { return arena_; }
  Context& handler_context() { return context_; }

  absl::Status Run(storage::Connection& connection) final;
  bool MayStart() const final;
  void Finish(absl::Status status) final;

  // A stream takes on no more reads while this many bytes of its replies wait for its client.
  static constexpr size_t kUnsentBytesToPause = 8 * storage::kMiB;

 protected:
  explicit Operation(EventLoop& loop);

  Charge& charge() { return charge_; }
  // Frees the request and the response.
  void Discard();

  // On the loop's thread, after the engine has finished it. A failure has emptied the arena.
  virtual void OnFinished(const absl::Status& status) = 0;

 private:
  absl::Status AdmitResponse();

  EventLoop& loop_;
  Charge charge_;
  alignas(8) char first_block_[1536];
  google::protobuf::Arena arena_;
  Context context_;
  Message* response_ = nullptr;
  Plan plan_{};
  bool has_run_ = false;
  bool queued_ = false;
  bool is_upkeep_ = false;
  size_t off_arena_ = 0;
  absl::Status status_;
};

}  // namespace inkwell::server
