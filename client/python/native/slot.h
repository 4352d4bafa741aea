#pragma once

#include <memory>

#include "client/python/native/channel.h"
#include "client/python/native/errors.h"
#include "client/python/native/mailbox.h"

namespace inkwell::python {

// Holds one call at a time, from its start until its outcome is taken. The GIL guards it.
class Slot {
 public:
  explicit Slot(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  ~Slot();

  // Later calls leave with the channel's next flush, and post the key when they are done.
  void ReportTo(std::shared_ptr<Mailbox> mailbox) { mailbox_ = std::move(mailbox); }
  uint64_t key() const { return key_; }

  bool busy() const { return ticket_ != nullptr; }
  // Whether Finish would not wait.
  bool done() const { return !busy() || forked() || ticket_->done; }

  // The outcome then comes soon, whatever the daemon does.
  void Stop();

 protected:
  void Start(client_internal::Method method, const google::protobuf::MessageLite& request,
             client_internal::Effect effect, CallOptions options = {});

  // Waits without the GIL. If a signal's handler raises, the call is stopped and `signal` gets that
  // exception, so that the caller can take note of the outcome first.
  absl::Status Finish(google::protobuf::MessageLite& response,
                      std::optional<nb::python_error>& signal);

  // For a destructor: it keeps the GIL, and handles no signals.
  absl::Status StopAndFinish(google::protobuf::MessageLite& response);

  void RequireIdle() const;
  Channel& channel() const { return *channel_; }

 private:
  bool forked() const { return generation_ != Channel::Generation(); }

  const std::shared_ptr<Channel> channel_;
  std::shared_ptr<Mailbox> mailbox_;
  static inline uint64_t last_key_ = 0;
  const uint64_t key_ = ++last_key_;
  std::unique_ptr<client_internal::Ticket> ticket_;
  int generation_ = 0;
  bool awaited_ = false;
};

}  // namespace inkwell::python
