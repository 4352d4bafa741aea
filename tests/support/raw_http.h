// A blocking HTTP client that shares no code with the daemon, and need not behave.
#pragma once

#include <boost/scope/unique_fd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/daemon.h"

namespace inkwell::test {

// Writes a file with an admin's token, and gives the flags that serve HTTP with it on loopback.
std::vector<std::string> HttpFlags(const Daemon& daemon);

// Of a daemon that was started with those.
int HttpPort(const Daemon& daemon);

// The head of a POST with that token.
std::string PostHead(std::string_view path, size_t body_size);

// A whole request that runs one statement on a new stream. `args` are JSON values.
std::string PostOfSql(std::string_view sql, std::string_view args = "", bool close = true);

class RawHttp {
 public:
  struct Response {
    int code = 0;  // 0 if the daemon has hung up.
    std::string body;
  };

  explicit RawHttp(int port);

  // False if the daemon has hung up.
  bool Send(std::string_view bytes) const;
  // Not for chunks.
  Response Read() const;

  int descriptor() const { return socket_.get(); }

 private:
  boost::scope::unique_fd socket_;
};

}  // namespace inkwell::test
