#include "server/framed/framed_listener.h"

#include <absl/log/check.h>
#include <sys/socket.h>

#include <cerrno>

#include "server/framed/framed_port.h"

namespace inkwell::server {
namespace {

class FramedListener final : private FramedLoop::Watcher {
 public:
  FramedListener(Descriptor socket, std::vector<FramedLoop*> loops, size_t max_connections)
      : Watcher(*loops.front()),
        socket_(std::move(socket)),
        loops_(std::move(loops)),
        max_connections_(max_connections) {
    PCHECK(loop().poller().Watch(socket_.get(), static_cast<Watcher*>(this)));
  }

 private:
  void OnEvent(const Poller::Event& /*event*/) override { AcceptAll(); }
  // After a shortage of descriptors, no event comes for the callers that were waiting already.
  void OnSecond(storage::TimePoint /*now*/) override { AcceptAll(); }

  void OnStopping() override {
    socket_.reset();
    loop().RunSoon([this] { delete this; });
  }

  // A connection past the limit is closed without a welcome, so its caller knows that nothing ran.
  void AcceptAll() {
    while (Descriptor connection{
        accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
      if (std::cmp_greater(places_.use_count(), max_connections_)) continue;
      FramedLoop& next = *loops_[accepted_++ % loops_.size()];
      auto serve = [&next, connection = std::move(connection), place = places_]() mutable {
        FramedPort::Serve(next, std::move(connection), std::move(place));
      };
      &next == &loop() ? serve() : next.Post(std::move(serve));
    }
  }

  Descriptor socket_;
  const std::vector<FramedLoop*> loops_;
  const size_t max_connections_;
  const std::shared_ptr<const void> places_ = std::make_shared<char>();  // Each connection has one.
  size_t accepted_ = 0;
};

}  // namespace

void AcceptFramedCalls(Descriptor socket, std::vector<FramedLoop*> loops, size_t max_connections) {
  FramedLoop& first = *loops.front();
  first.Post([socket = std::move(socket), loops = std::move(loops), max_connections]() mutable {
    new FramedListener(std::move(socket), std::move(loops), max_connections);
  });
}

}  // namespace inkwell::server
