#pragma once

#include <absl/container/flat_hash_set.h>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <thread>

#include "server/calls/loop.h"

namespace inkwell::server::http {

namespace asio = boost::asio;

template <typename Result = void>
using Async = asio::awaitable<Result, asio::io_context::executor_type>;

class Connection;

// One thread that serves HTTP connections.
class HttpLoop final : public Loop {
 public:
  using Loop::Loop;

  void Start() override;
  void Stop() override;
  void ShedStalledCalls(double share) override;

  // From any thread: ends the connections, and those that come later.
  void CloseConnections();

  asio::io_context& context() { return context_; }

  // For all that HTTP holds. Large calls wait for room in the other pool, so what is held for such
  // a call must not be in it.
  MemoryPool& memory() const { return shared().unparsed; }

 private:
  friend class Connection;

  void Run();
  void Wake() override;
  void RunAfter(storage::Duration pause, Task task) override;

  asio::io_context context_{1};
  absl::flat_hash_set<Connection*> connections_;
  bool closing_ = false;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace inkwell::server::http
