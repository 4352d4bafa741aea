#include "client/python/native/channel.h"

#include <pthread.h>

#include <utility>

namespace inkwell::python {

int Channel::Generation() {
  static int generation = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation;
}

Channel::~Channel() {
  Close();
  if (generation_ != Generation()) Leak(parts_);
}

Channel::Parts& Channel::parts() {
  if (std::exchange(generation_, Generation()) != Generation()) {
    Leak(parts_);
    parts_ = std::make_unique<Parts>(options_);
    if (closed_) parts_->dispatcher.Close();
  }
  return *parts_;
}

void Channel::Close() {
  if (!std::exchange(closed_, true) && generation_ == Generation()) parts_->dispatcher.Close();
}

}  // namespace inkwell::python
