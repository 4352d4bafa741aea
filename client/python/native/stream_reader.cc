#include "client/python/native/stream_reader.h"

#include <grpcpp/impl/proto_utils.h>

#include <semaphore>
#include <thread>

#include "client/internal/grpc_owner.h"
#include "client/internal/resuming_subscription.h"
#include "client/internal/server_stream.h"
#include "client/python/native/messages.h"

namespace inkwell::python {

class StreamReader::Worker {
 public:
  virtual ~Worker() = default;
  virtual nb::object Take() = 0;

  Mailbox mailbox;
};

template <typename Response>
class StreamReader::WorkerFor final : public Worker {
 public:
  explicit WorkerFor(std::unique_ptr<Stream<Response>> stream)
      : stream_(std::move(stream)), thread_([this] { ReadAll(); }) {}

  ~WorkerFor() override {
    stream_->Cancel();
    taken_.release();
  }

  nb::object Take() override {
    if (mailbox.Take().at(0) == kEnd) {
      mailbox.Post(kEnd);
      if (!stream_->status().ok()) Raise(stream_->status());
      return nb::none();
    }
    const Response message = std::move(message_);
    taken_.release();
    return FieldsOf(message);
  }

 private:
  enum : uint64_t { kMessage, kEnd };

  void ReadAll() {
    for (; stream_->Read(message_); taken_.acquire()) mailbox.Post(kMessage);
    mailbox.Post(kEnd);
  }

  const std::unique_ptr<Stream<Response>> stream_;
  Response message_;
  std::counting_semaphore<> taken_{0};
  std::jthread thread_;  // Last, because it starts at once.
};

StreamReader::StreamReader(Channel& channel, std::string_view name, nb::handle fields) {
  if (const absl::Status usable = client_internal::ClaimGrpc(); !usable.ok()) Raise(usable);
  const auto& connection = channel.parts().connection;
  if (name == "Subscribe") {
    v1::SubscribeRequest request;
    SetMessage(fields, request);
    worker_ = std::make_unique<WorkerFor<v1::SubscribeResponse>>(
        std::make_unique<client_internal::ResumingSubscription>(connection, request,
                                                                CallOptions{}));
  } else {
    v1::RunRelationRequest request;
    SetMessage(fields, request);
    worker_ = std::make_unique<WorkerFor<v1::RunRelationResponse>>(
        client_internal::OpenStream<v1::RunRelationResponse>(
            connection, "/inkwell.v1.RelationService/RunRelation", request, {}));
  }
}

StreamReader::~StreamReader() {
  if (generation_ != Channel::Generation()) Leak(worker_);
}

void StreamReader::RequireSameProcess() const {
  if (generation_ == Channel::Generation()) return;
  Raise(kCancelled("the stream belongs to the parent of this forked process"));
}

int StreamReader::fileno() const {
  RequireSameProcess();
  return worker_->mailbox.fileno();
}

nb::object StreamReader::Take() {
  RequireSameProcess();
  return worker_->Take();
}

}  // namespace inkwell::python
