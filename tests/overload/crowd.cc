#include "tests/overload/crowd.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/transport.h"

namespace inkwell::test {

grpc::ByteBuffer Wire(const google::protobuf::MessageLite& message) {
  return ToByteBuffer(message.SerializeAsString());
}

grpc::ByteBuffer Repeated(const std::string& piece, size_t times) {
  const std::vector<grpc::Slice> slices(times, grpc::Slice(piece));
  return {slices.data(), slices.size()};
}

std::string CauseOf(const absl::Status& status) {
  if (status.ok()) return "OK";
  const v1::Error error = ToError(status);
  return error.metadata().contains("limit") ? error.metadata().at("limit") : error.reason();
}

class Crowd::Member final : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Member(Crowd& crowd, const std::shared_ptr<grpc::Channel>& channel)
      : crowd_(crowd), conduct_(crowd.conduct_), path_("/inkwell.v1." + conduct_.method) {
    context_.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(4));
    context_.set_wait_for_ready(true);
    if (conduct_.gzip) context_.set_compression_algorithm(GRPC_COMPRESS_GZIP);
    grpc::GenericStub(channel).PrepareBidiStreamingCall(&context_, path_, {}, this);
    if (conduct_.message.Valid()) StartWrite(&conduct_.message);
    if (conduct_.reads) StartRead(&reply_);
    StartCall();
  }

  void Cancel() { context_.TryCancel(); }

 private:
  void OnWriteDone(bool ok) override {
    if (ok && ++writes_ < conduct_.times) return StartWrite(&conduct_.message);
    absl::MutexLock lock(crowd_.mutex_);
    ++crowd_.tally_.sent;
  }
  void OnReadDone(bool ok) override {
    if (!ok) return;
    if (!std::exchange(answered_, true)) {
      absl::MutexLock lock(crowd_.mutex_);
      ++crowd_.tally_.answered;
    }
    StartRead(&reply_);
  }
  void OnDone(const grpc::Status& status) override {
    absl::MutexLock lock(crowd_.mutex_);
    ++crowd_.tally_.ended;
    ++crowd_.tally_.causes[CauseOf(FromGrpcStatus(status))];
  }

  Crowd& crowd_;
  const Conduct& conduct_;
  const std::string path_;
  grpc::ClientContext context_;
  grpc::ByteBuffer reply_;
  int writes_ = 0;
  bool answered_ = false;
};

Crowd::Crowd(const Daemon& daemon, const Conduct& conduct, int calls, int connections)
    : conduct_(conduct) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);  // What is not read then stays in the daemon.
  for (int i = 0; i < connections; ++i) {
    channels_.push_back(
        grpc::CreateCustomChannel(daemon.address(), grpc::InsecureChannelCredentials(), arguments));
  }
  for (int i = 0; i < calls; ++i) {
    members_.push_back(std::make_unique<Member>(*this, channels_[i % connections]));
  }
}

Crowd::~Crowd() {
  for (const auto& member : members_) member->Cancel();
  AwaitEnd();
}

Crowd::Tally Crowd::Await(int Tally::* counter, int count) {
  absl::MutexLock lock(mutex_);
  const Tally& tally = tally_;
  const auto reached = [&] { return tally.*counter >= count; };
  EXPECT_TRUE(mutex_.AwaitWithTimeout(absl::Condition(&reached), absl::Minutes(1)))
      << "only " << tally.*counter << " of " << count << "; "
      << testing::PrintToString(tally.causes);
  return tally;
}

}  // namespace inkwell::test
