#pragma once

#include <boost/scope/unique_fd.hpp>
#include <chrono>
#include <optional>
#include <span>

namespace inkwell {

using Descriptor = boost::scope::unique_fd;

// Tells which descriptors have changed, once for each change. Thread-safe.
class Poller {
 public:
  struct Event {
    void* tag = nullptr;
    bool input_closed = false;  // The peer sends no more.
    bool hung_up = false;       // Nor does it take any more.
  };

  Poller();

  // Closing the descriptor ends this. Fails if the kernel has no room for it.
  [[nodiscard]] bool Watch(int descriptor, void* tag);
  void WatchOutputToo(int descriptor, void* tag, bool wanted);

  // Gives the part of `events` that it has filled. Without a timeout it waits for the first.
  std::span<Event> Wait(std::span<Event> events, std::optional<std::chrono::milliseconds> timeout);

 private:
  const Descriptor epoll_;
};

}  // namespace inkwell
