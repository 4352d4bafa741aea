// Many calls at once, from clients that need not behave.
#pragma once

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/channel.h>
#include <grpcpp/support/byte_buffer.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/daemon.h"

namespace inkwell::test {

// What each call of a crowd does.
struct Conduct {
  std::string method;        // Such as "DatabaseService/Query".
  grpc::ByteBuffer message;  // None: it sends nothing.
  int times = 1;             // How often it sends that.
  bool reads = true;
  bool gzip = false;
};

grpc::ByteBuffer Wire(const google::protobuf::MessageLite& message);
// `piece` over and over, in no more memory than it takes once.
grpc::ByteBuffer Repeated(const std::string& piece, size_t times);

// The limit that a refusal names, else its reason or its code.
std::string CauseOf(const absl::Status& status);

// Destroying it cancels the calls.
class Crowd {
 public:
  struct Tally {
    int sent = 0;      // Calls that have sent all that they will.
    int answered = 0;  // Calls that have read a message.
    int ended = 0;
    std::map<std::string, int> causes;  // Of those that have ended; see CauseOf.
  };

  Crowd(const Daemon& daemon, const Conduct& conduct, int calls, int connections = 1);
  ~Crowd();

  // Waits until `counter` is at least `count`. Fails the test if it never is.
  Tally Await(int Tally::* counter, int count);
  Tally AwaitEnd() { return Await(&Tally::ended, static_cast<int>(members_.size())); }
  Tally tally() { return Await(&Tally::ended, 0); }

 private:
  class Member;

  const Conduct conduct_;
  absl::Mutex mutex_;
  Tally tally_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace inkwell::test
