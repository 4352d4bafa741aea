#pragma once

#include <google/protobuf/arena.h>

#include <optional>

#include "server/calls/call_job.h"
#include "server/calls/method.h"
#include "server/calls/parse.h"
#include "storage/sqlite/statement_totals.h"

namespace inkwell::server {

// One request and its response, on their way through the engine. Unary and Pipeline calls both go
// through here, which is why they mean the same.
class Operation : public CallJob {
 public:
  // The outcome of an operation that is settled, or nothing for one that is to be queued.
  using Outcome = std::optional<absl::Status>;

  // `request` is on the arena.
  absl::Status Parse(std::string_view wire, Message& request) {
    off_arena_ = wire.size();
    return ParseRequest(wire, context_.engine.settings(), request, charge_);
  }
  // Plans the operation, and runs it on the context's reader if it is a brief read. If that did not
  // settle it, queue it on `side`.
  Outcome Start(const Method& method, const Message& request, Message& response);
  storage::Engine::Side side() const;

  google::protobuf::Arena& arena() { return arena_; }
  Context& handler_context() { return context_; }

  absl::Status Run(storage::Connection& connection) final;
  bool MayStart() const final;
  storage::JobDescription Describe() const override;
  // A failure empties the arena.
  void Finish(absl::Status status) final;

  // A stream takes on no more reads while this many bytes of its replies wait for its client.
  static constexpr size_t kUnsentBytesToPause = 8 * storage::kMiB;

 protected:
  explicit Operation(Call& call);

  Charge& charge() { return charge_; }
  // Frees the request and the response.
  void Discard();

 private:
  absl::Status AdmitResponse();

  Charge charge_;
  alignas(8) char first_block_[1536];
  google::protobuf::Arena arena_;
  Context context_;
  const Method* method_ = nullptr;
  const Message* request_ = nullptr;
  Message* response_ = nullptr;
  Plan plan_{};
  storage::CountedRuns counted_runs_;
  bool has_run_ = false;
  bool queued_ = false;
  bool is_upkeep_ = false;
  size_t off_arena_ = 0;
};

}  // namespace inkwell::server
