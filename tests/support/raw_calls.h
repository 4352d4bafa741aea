// Calls through the generated stubs with gRPC's defaults, for what the client library would hide.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <map>
#include <memory>
#include <vector>

#include "base/transport.h"
#include "client/client.h"
#include "inkwell/v1/database.grpc.pb.h"
#include "inkwell/v1/pipeline.grpc.pb.h"
#include "tests/support/daemon.h"

namespace inkwell::test {

using Answer = absl::StatusOr<v1::ExecuteResponse>;

// A connection that no other channel shares.
std::shared_ptr<grpc::Channel> Connect(const Daemon& daemon);

v1::Call ExecuteCall(v1::ExecuteRequest request, uint32_t timeout_ms = 0);
v1::Call ExecuteCall(v1::Statement statement, uint32_t timeout_ms = 0);

// One Pipeline stream. Destroying it cancels the stream.
class RawPipeline {
 public:
  explicit RawPipeline(const Daemon& daemon);
  ~RawPipeline() { context_.TryCancel(); }

  // Gives the call an id, and returns that.
  uint64_t Send(v1::Call call);
  void SendMessage(const v1::PipelineRequest& message);

  // The reply to that call, or the status of the stream if it ends first.
  Answer Await(uint64_t id);
  absl::StatusOr<v1::Reply> AwaitReply(uint64_t id);

  // Returns once the daemon has taken in every call sent so far, by sending a read after them.
  void AwaitArrival();

  int messages_read() const { return messages_read_; }

  // Says that no more calls will come.
  void CloseWrites() { stream_->WritesDone(); }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<v1::PipelineService::Stub> stub_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PipelineRequest, v1::PipelineResponse>> stream_;
  uint64_t last_id_ = 0;
  int messages_read_ = 0;
  std::map<uint64_t, v1::Reply> replies_;
  absl::Status end_;
};

// Queues the writes behind a transaction and then ends it, so that the writer takes them together.
std::vector<Answer> RunAsOneGroup(const Daemon& daemon, const std::vector<v1::Call>& calls);
std::vector<absl::StatusOr<v1::Reply>> RepliesOfOneGroup(const Daemon& daemon,
                                                         const std::vector<v1::Call>& calls);

}  // namespace inkwell::test
