#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <string_view>

#include "client/python/native/channel.h"
#include "client/python/native/errors.h"
#include "client/python/native/mailbox.h"

namespace inkwell::python {

// The messages of "Subscribe" or "RunRelation". A thread of its own waits for each, so that Python
// waits only for a descriptor, as signals and event loops need.
class StreamReader {
 public:
  StreamReader(Channel& channel, std::string_view name, nb::handle fields);
  ~StreamReader();

  // Readable when Take may be called.
  int fileno() const;
  // The next message, or None at the end.
  nb::object Take();

 private:
  class Worker;
  template <typename Response>
  class WorkerFor;

  void RequireSameProcess() const;

  const int generation_ = Channel::Generation();
  std::unique_ptr<Worker> worker_;
};

}  // namespace inkwell::python
