#pragma once

#include <grpcpp/alarm.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "server/rpc/operation.h"
#include "server/rpc/stream_call.h"

namespace inkwell::server {

// PipelineService.Pipeline. It takes calls on while it has room for them, and sends the replies
// that are ready together, without a timer.
class PipelineCall final : public StreamCall {
 public:
  explicit PipelineCall(const Endpoint& endpoint);
  ~PipelineCall() override;

 private:
  class Item;

  void OnMessage(ReceivedBytes message) override;
  void OnEndOfInput() override { Advance(); }
  void OnWritten(size_t bytes) override;
  void OnShuttingDown() override { Advance(); }
  std::optional<Backlog> backlog() const override;
  void OnItemFinished(std::unique_ptr<Item> item, const absl::Status& status);

  void HoldRepliesForArrivedMessages();
  // Does all that can be done now.
  void Advance();
  void TakeCalls();
  void TakeCall(std::string_view bytes);
  // On the side thread for a large call, while no other is taken.
  Operation::Outcome StartItem(Item& item, std::string_view bytes) const;
  void OnItemStarted(std::unique_ptr<Item> item, const Operation::Outcome& outcome);
  void QueueWaitingItem();
  void SubmitNewWrites();
  void AddReply(Item& item, const absl::Status& status);
  bool HasRoom() const;
  void FlushIfDue(bool more_to_come);
  void Flush();
  void AdvanceAfterOthers();

  // For each field of v1::Call's `request`, by number.
  struct Kind {
    const Route* route = nullptr;
    const google::protobuf::FieldDescriptor* request = nullptr;
    const google::protobuf::FieldDescriptor* response = nullptr;
  };
  std::vector<Kind> kinds_;

  ReceivedBytes message_;
  Charge message_charge_{loop().limits()};
  std::string_view untaken_;  // The calls of message_ that are still to be taken.
  storage::TimePoint received_at_;
  absl::Status bad_message_;

  bool starting_aside_ = false;    // A call of message_ is with the side thread.
  std::unique_ptr<Item> waiting_;  // For room in the engine's queue.
  std::vector<storage::Job*> new_writes_;
  size_t running_items_ = 0;
  size_t running_bytes_ = 0;
  size_t running_writes_ = 0;

  std::string replies_;
  int reply_count_ = 0;
  bool holding_replies_ = false;
  Charge replies_charge_{loop().limits()};
  std::atomic<size_t> unsent_bytes_ = 0;

  bool advance_pending_ = false;
  grpc::Alarm retry_alarm_;
  Tag retry_{*this, [this](bool) { Advance(); }};
};

}  // namespace inkwell::server
