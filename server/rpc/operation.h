#pragma once

#include <google/protobuf/arena.h>

#include <optional>

#include "server/rpc/event_loop.h"
#include "server/rpc/method.h"

namespace inkwell::server {

// One request and its response, on their way through the engine. Unary and Pipeline calls both go
// through here, which is why they mean the same.
class Operation : public storage::Job {
 public:
  // Plans the operation, and runs it on the loop's quick reader if it is a brief read. Gives the
  // outcome if that settled it; else queue it on `side`. Release the reader afterwards.
  std::optional<absl::Status> Start(const Method& method, const Message& request, Message& response,
                                    size_t request_size);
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

  // On the loop's thread, after the engine has finished it.
  virtual void OnFinished(const absl::Status& status) = 0;

 private:
  EventLoop& loop_;
  alignas(8) char first_block_[1536];
  google::protobuf::Arena arena_;
  Context context_;
  Message* response_ = nullptr;
  Plan plan_{};
  bool has_run_ = false;
  absl::Status status_;
};

}  // namespace inkwell::server
