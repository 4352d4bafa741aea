#pragma once

#include <bitset>
#include <memory>
#include <vector>

#include "server/calls/handlers/pipeline_item.h"
#include "server/calls/handlers/pipeline_replies.h"

namespace inkwell::server {

// PipelineService.Pipeline. It takes calls on while it has room for them, and sends the replies
// that are ready together, without a timer.
class PipelineCall final : public Call, private PipelineItem::Owner {
 public:
  explicit PipelineCall(Arrival arrival) : Call(std::move(arrival)) {}

 private:
  // What the stream does with its input. Items that the engine has run on in every state.
  enum class State {
    kAwaitingMessage,  // It reads the next one when it has room.
    kTakingCalls,      // From `untaken_`, while it has room.
    kStartingAside,    // A large call waits for memory, or is with the side thread.
    kAwaitingQueue,    // `unqueued_` waits for room in the engine's queue.
    kClosed,           // It takes no more, and ends with `ending_` after the last reply.
  };

  // The items that have not been settled at once.
  struct Running {
    PipelineItem& Add(std::unique_ptr<PipelineItem> item);
    std::unique_ptr<PipelineItem> Remove(PipelineItem& item);
    bool full() const;

    std::vector<std::unique_ptr<PipelineItem>> items;
    size_t bytes = 0;
    size_t writes = 0;
  };

  void OnMessage(Received message) override;
  void OnEndOfInput() override { Advance(); }
  void OnWritten(size_t bytes) override;
  void OnShuttingDown() override { Advance(); }
  void OnCancelled() override { Advance(); }
  std::optional<Backlog> backlog() const override;
  void OnItemFinished(PipelineItem& item, const absl::Status& status) override;

  // Does all that can be done now.
  void Advance();
  void AdvanceLater(Loop::When when);
  bool will_advance(Loop::When when) const { return advances_[static_cast<size_t>(when)]; }

  void TakeCalls();
  void TakeCall(std::string_view bytes);
  void EndMessage(absl::Status status);
  void OnItemStarted(std::unique_ptr<PipelineItem> item, const Operation::Outcome& outcome);
  void TryToQueue();
  void StartSql(std::unique_ptr<PipelineItem> item);
  void CancelItem(uint64_t id);
  void SubmitNewWrites();
  void Reply(PipelineItem& item, const absl::Status& status);
  void FlushIfDue(bool more_to_come);
  bool HasRoom() const;

  State state_ = State::kAwaitingMessage;
  std::bitset<4> advances_;  // By Loop::When: those that are on their way.

  Received message_;
  storage::TimePoint received_at_;
  std::string_view untaken_;
  std::unique_ptr<PipelineItem> unqueued_;
  absl::Status ending_;

  OpenSessions sessions_{*this};
  Running running_;
  std::vector<storage::Job*> new_writes_;  // They go to the writer together.
  PipelineReplies replies_{loop().limits(), [this](std::string bytes) { Write(std::move(bytes)); }};
};

}  // namespace inkwell::server
