#include "tests/support/raw_calls.h"

#include <grpcpp/create_channel.h>

#include <ranges>

#include "tests/support/matchers.h"

namespace inkwell::test {
namespace {

Answer ToAnswer(const absl::StatusOr<v1::Reply>& reply) {
  if (!reply.ok()) return reply.status();
  return reply->execute();
}

}  // namespace

std::shared_ptr<grpc::Channel> Connect(const Daemon& daemon) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(daemon.address(), grpc::InsecureChannelCredentials(), arguments);
}

v1::Call ExecuteCall(v1::ExecuteRequest request, uint32_t timeout_ms) {
  v1::Call call;
  call.set_timeout_ms(timeout_ms);
  *call.mutable_execute() = std::move(request);
  return call;
}

v1::Call ExecuteCall(v1::Statement statement, uint32_t timeout_ms) {
  return ExecuteCall(Request(std::move(statement)), timeout_ms);
}

RawPipeline::RawPipeline(const Daemon& daemon)
    : stub_(v1::PipelineService::NewStub(Connect(daemon))) {
  context_.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  stream_ = stub_->Pipeline(&context_);
}

uint64_t RawPipeline::Send(v1::Call call) {
  call.set_id(++last_id_);
  v1::PipelineRequest message;
  *message.add_calls() = std::move(call);
  SendMessage(message);
  return last_id_;
}

void RawPipeline::SendMessage(const v1::PipelineRequest& message) {
  EXPECT_TRUE(stream_->Write(message));
}

Answer RawPipeline::Await(uint64_t id) { return ToAnswer(AwaitReply(id)); }

absl::StatusOr<v1::Reply> RawPipeline::AwaitReply(uint64_t id) {
  v1::PipelineResponse message;
  while (!replies_.contains(id)) {
    if (!end_.ok()) return end_;
    if (!stream_->Read(&message)) {
      end_ = FromGrpcStatus(stream_->Finish());
      end_.Update(absl::InternalError("the stream ended well, but without the reply"));
      continue;
    }
    ++messages_read_;
    for (const v1::Reply& reply : message.replies()) {
      EXPECT_TRUE(replies_.emplace(reply.id(), reply).second) << "two replies to " << reply.id();
    }
  }
  const v1::Reply& reply = replies_[id];
  if (reply.has_error()) return ToStatus(reply.error());
  return reply;
}

void RawPipeline::AwaitArrival() {
  EXPECT_OK(Await(Send(ExecuteCall(ReadRequest(Sql("SELECT 1"))))));
}

std::vector<Answer> RunAsOneGroup(const Daemon& daemon, const std::vector<v1::Call>& calls) {
  return RepliesOfOneGroup(daemon, calls) | std::views::transform(ToAnswer) |
         std::ranges::to<std::vector>();
}

std::vector<absl::StatusOr<v1::Reply>> RepliesOfOneGroup(const Daemon& daemon,
                                                         const std::vector<v1::Call>& calls) {
  Client client({.address = daemon.address()});
  RawPipeline pipeline(daemon);
  Transaction gate = client.BeginWrite();
  EXPECT_OK(gate.Begin());
  for (const v1::Call& call : calls) pipeline.Send(call);
  pipeline.AwaitArrival();
  gate.Rollback();
  std::vector<absl::StatusOr<v1::Reply>> answers;
  for (uint64_t id = 1; id <= calls.size(); ++id) answers.push_back(pipeline.AwaitReply(id));
  return answers;
}

}  // namespace inkwell::test
