#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "inkwell/v1/pipeline.pb.h"
#include "server/calls/operation.h"
#include "server/calls/sql/sql_call.h"

namespace inkwell::server {

// One call of a Pipeline stream.
class PipelineItem final : public Operation {
 public:
  // Hears of an item that the engine has finished, on the loop's thread.
  class Owner {
   public:
    virtual void OnItemFinished(PipelineItem& item, const absl::Status& status) = 0;

   protected:
    ~Owner() = default;
  };

  PipelineItem(Call& stream, Owner& owner) : Operation(stream), owner_(owner) {}

  // Parses the v1::Call in `wire`, and goes on as Operation::Start. A SQL request or a cancel is
  // left for the stream.
  Outcome Start(std::string_view wire, storage::TimePoint received_at);

  uint64_t id() const { return id_; }
  bool is_cancel() const { return request_ != nullptr && request_->has_cancel(); }
  bool is_sql() const { return request_ != nullptr && request_->has_sql(); }
  bool continues_session() const { return is_sql() && request_->sql().state().handle() != 0; }

  // As SqlCall::Start.
  bool StartSql(OpenSessions& sessions);

  void Cancel() { sql_ ? sql_->Cancel() : Stop(kCancelled); }

  // Where its stream keeps it while it runs.
  size_t slot = 0;

  // Call it once, when the item is settled.
  const v1::Reply& Conclude(const absl::Status& status);

 private:
  void OnFinished(const absl::Status& status) override { owner_.OnItemFinished(*this, status); }

  Owner& owner_;
  uint64_t id_ = 0;
  const v1::Call* request_ = nullptr;  // Only if it is left for the stream.
  std::unique_ptr<SqlCall> sql_;
  v1::Reply* reply_ = google::protobuf::Arena::Create<v1::Reply>(&arena());
  CallTimer timer_;
};

}  // namespace inkwell::server
