#include "base/poller.h"

#include <sys/epoll.h>

#include <algorithm>
#include <array>

namespace inkwell {
namespace {

constexpr uint32_t kInputEvents = EPOLLIN | EPOLLRDHUP | EPOLLET;
constexpr size_t kMostEvents = 64;

}  // namespace

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {}

bool Poller::Watch(int descriptor, void* tag) {
  epoll_event event{.events = kInputEvents, .data = {.ptr = tag}};
  return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

void Poller::WatchOutputToo(int descriptor, void* tag, bool wanted) {
  epoll_event event{.events = wanted ? kInputEvents | EPOLLOUT : kInputEvents,
                    .data = {.ptr = tag}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor, &event);
}

std::span<Poller::Event> Poller::Wait(std::span<Event> events,
                                      std::optional<std::chrono::milliseconds> timeout) {
  std::array<epoll_event, kMostEvents> found;
  const int count =
      epoll_wait(epoll_.get(), found.data(), static_cast<int>(std::min(events.size(), kMostEvents)),
                 timeout ? static_cast<int>(timeout->count()) : -1);
  for (int i = 0; i < count; ++i) {
    const bool hung_up = (found[i].events & (EPOLLHUP | EPOLLERR)) != 0;
    events[i] = {found[i].data.ptr, hung_up || (found[i].events & EPOLLRDHUP) != 0, hung_up};
  }
  return events.first(std::max(count, 0));
}

}  // namespace inkwell
