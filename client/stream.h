#pragma once

#include <absl/status/status.h>

namespace inkwell {

// The messages of a server-streaming RPC. Destroying it cancels the RPC.
template <typename Message>
class Stream {
 public:
  virtual ~Stream() = default;

  // Waits for the next message. False at the end, when status() says whether that was all.
  virtual bool Read(Message& message) = 0;
  virtual const absl::Status& status() const = 0;

  // Makes Read() end with CANCELLED. This alone may be called from any thread.
  virtual void Cancel() = 0;
};

}  // namespace inkwell
