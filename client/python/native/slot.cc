#include "client/python/native/slot.h"

namespace inkwell::python {
namespace {

absl::Status InUse() {
  return kBadRequest(
      "the connection is in use by another thread or task; connections are cheap, so open one for "
      "each");
}

}  // namespace

Slot::~Slot() {
  if (google::protobuf::Empty ignored; busy()) StopAndFinish(ignored).IgnoreError();
}

void Slot::RequireIdle() const {
  if (busy()) Raise(InUse());
}

void Slot::Stop() {
  if (!done()) channel_->parts().dispatcher.Stop(*ticket_);
}

void Slot::Start(client_internal::Method method, const google::protobuf::MessageLite& request,
                 client_internal::Effect effect, CallOptions options) {
  RequireIdle();
  client_internal::Dispatcher& dispatcher = channel_->parts().dispatcher;
  generation_ = Channel::Generation();
  ticket_ = std::make_unique<client_internal::Ticket>();
  if (mailbox_) ticket_->on_done = [mailbox = mailbox_, key = key_] { mailbox->Post(key); };
  dispatcher.Prepare(*ticket_, method, request, effect, options);
  dispatcher.Begin(*ticket_);
}

absl::Status Slot::Finish(google::protobuf::MessageLite& response,
                          std::optional<nb::python_error>& signal) {
  if (!busy() || awaited_) Raise(InUse());
  if (!done()) {
    client_internal::Dispatcher& dispatcher = channel_->parts().dispatcher;
    awaited_ = true;
    // Not a guard object: at exit, Python unwinds a daemon thread that asks for the GIL.
    for (bool finished = false; !finished;) {
      PyThreadState* const thread = PyEval_SaveThread();
      finished = dispatcher.WaitBriefly(*ticket_);
      PyEval_RestoreThread(thread);
      if (!finished && !signal && PyErr_CheckSignals() != 0) {
        signal.emplace();
        Stop();
      }
    }
    awaited_ = false;
  }
  return StopAndFinish(response);
}

absl::Status Slot::StopAndFinish(google::protobuf::MessageLite& response) {
  if (forked()) {
    Leak(ticket_);
    return kCancelled("the call belongs to the parent of this forked process");
  }
  Stop();
  while (!channel_->parts().dispatcher.WaitBriefly(*ticket_)) {
  }
  return client_internal::Dispatcher::ParseResponse(*std::exchange(ticket_, nullptr), response);
}

}  // namespace inkwell::python
