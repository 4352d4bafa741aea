#pragma once

#include <grpcpp/support/async_stream.h>

#include <deque>
#include <optional>
#include <string>

#include "proto/support/transport.h"
#include "server/rpc/call.h"

namespace inkwell::server {

// A streaming RPC, in serialised messages. It reads only when asked to, and writes one message at
// a time, so that a subclass can pass back-pressure on in both directions.
class StreamCall : public Call {
 public:
  // For Method::new_stream.
  template <typename Subclass>
  static Call* New(const Endpoint& endpoint) {
    return new Subclass(endpoint);
  }

  void OnDrain() final;

 protected:
  using Call::Call;

  virtual void OnMessage(ReceivedBytes message) = 0;
  // The client has closed its side, or has gone.
  virtual void OnEndOfInput() { Finish(NoRequest()); }
  // A message has left, or was dropped because the client has gone.
  virtual void OnWritten(size_t /*bytes*/) {}
  // By default the call ends at once.
  virtual void OnShuttingDown() { Finish(storage::ShuttingDown()); }

  // Asks for one more message, unless that has been done or none can come. The first is asked for
  // when the call starts.
  void Read();
  void Write(std::string message);
  // Ends the call after the messages written so far. Only the first status counts.
  void Finish(absl::Status status);
  // Write and a successful Finish, which then travel together.
  void FinishWith(std::string message);

  std::optional<Backlog> backlog() const override;
  size_t unsent_messages() const { return outbox_.size() + (written_.armed() ? 1 : 0); }
  bool input_ended() const { return input_ended_; }
  bool finishing() const { return status_.has_value(); }

 private:
  void AskForCaller(void* tag) final;
  void OnStart(const absl::Status& admitted) final;
  void OnRead(bool ok);
  void Enqueue(std::string message);
  void SendNext();

  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context()};
  CallTimer timer_;
  grpc::ByteBuffer received_;
  std::deque<std::string> outbox_;
  size_t bytes_in_flight_ = 0;
  Charge unsent_{loop().limits()};
  std::optional<absl::Status> status_;
  bool started_ = false;
  bool input_ended_ = false;
  bool status_sent_ = false;
  Tag read_{*this, [this](bool ok) { OnRead(ok); }};
  Tag written_{*this, [this](bool) {
                 const size_t bytes = bytes_in_flight_;
                 unsent_.Set(unsent_.bytes() - bytes);
                 NoteProgress();
                 SendNext();
                 OnWritten(bytes);
               }};
  Tag finished_{*this, [](bool) {}};
};

}  // namespace inkwell::server
