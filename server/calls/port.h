// What a transport gives a call.
#pragma once

#include <absl/status/status.h>

#include <memory>
#include <string>
#include <string_view>

#include "server/calls/gate.h"
#include "storage/settings.h"

namespace inkwell::server {

// A serialised message that has arrived. One thread at a time.
class Incoming {
 public:
  virtual ~Incoming() = default;

  virtual size_t size() const = 0;

  // The first use may have to join its pieces.
  virtual std::string_view bytes() = 0;
};

using Received = std::unique_ptr<Incoming>;

// The transport's end of one call, which owns it. All of this is for the loop's thread. The port
// keeps a Call::Hold for as long as it has anything more to tell the call.
class Port {
 public:
  virtual ~Port() = default;

  virtual Credentials credentials() const = 0;

  // TimePoint::max() if the caller gave none.
  virtual storage::TimePoint deadline() const = 0;

  // Leads to Call::OnRead, perhaps at once. One at a time.
  virtual void Read() = 0;

  // Leads to Call::OnSent, later. One at a time. The `last` one ends the call with success.
  virtual void Write(std::string message, bool last) = 0;

  // Ends the call, while no message is being written.
  virtual void Finish(const absl::Status& status) = 0;

  // Leads to Call::OnCallerGone, later.
  virtual void Cancel() = 0;
};

}  // namespace inkwell::server
