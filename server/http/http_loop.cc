#include "server/http/http_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cmath>

#include "base/busy_poll.h"
#include "server/http/connection.h"

namespace inkwell::server::http {

void HttpLoop::Start() {
  thread_ = std::jthread([this] { Run(); });
}

void HttpLoop::Stop() {
  Post([this] { stopping_ = true; });
  thread_.join();
  CloseReaders();
}

void HttpLoop::ShedStalledCalls(double share) {
  Loop::ShedStalledCalls(share);
  Post([this, short_of_memory = std::isfinite(share)] {
    const storage::TimePoint now = storage::Clock::now();
    for (Connection* connection : connections_) connection->OnSecond(now, short_of_memory);
  });
}

void HttpLoop::CloseConnections() {
  Post([this] {
    closing_ = true;
    for (Connection* connection : connections_) connection->Close();
  });
}

void HttpLoop::Run() {
  const auto keep_waiting = asio::make_work_guard(context_);
  const auto run_ready = [this] { return context_.poll_one() > 0; };
  bool will_run_gathered = false;
  while (!(stopping_ && active_calls() == 0 && CloseUnlessWoken())) {
    if (!run_ready() && !BusyPoll(engine().settings().busy_poll, run_ready)) context_.run_one();
    if (!has_gathered() || std::exchange(will_run_gathered, true)) continue;
    asio::post(context_, [&] {
      will_run_gathered = false;
      RunGathered();
    });
  }
}

void HttpLoop::Wake() {
  asio::post(context_, [this] { RunPosted(); });
}

void HttpLoop::RunAfter(storage::Duration pause, Task task) {
  auto timer = std::make_shared<asio::steady_timer>(context_, pause);
  timer->async_wait([timer, task = std::move(task)](const auto& /*error*/) mutable { task(); });
}

}  // namespace inkwell::server::http
