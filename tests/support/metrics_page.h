// The metrics of a daemon that was started with `--metrics-address 127.0.0.1:0`.
#pragma once

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/fixture.h"

namespace inkwell::test {

inline int MetricsPort(const Daemon& daemon) {
  constexpr std::string_view kAnnouncement = "metrics are at http://127.0.0.1:";
  const std::string log = daemon.log();
  const size_t announcement = log.find(kAnnouncement);
  if (announcement == std::string::npos) {
    ADD_FAILURE() << "the daemon serves no metrics:\n" << log;
    return 0;
  }
  return std::stoi(log.substr(announcement + kAnnouncement.size()));
}

// The lines of the HTTP response. A failure fails the test.
inline Lines ScrapeMetrics(const Daemon& daemon) {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  const absl::Cleanup closer = [&] { close(connection); };
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(MetricsPort(daemon)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  constexpr std::string_view kGet = "GET /metrics HTTP/1.0\r\n\r\n";
  EXPECT_EQ(send(connection, kGet.data(), kGet.size(), MSG_NOSIGNAL), std::ssize(kGet));
  std::string page;
  char block[4096];
  for (ssize_t size = 0; (size = read(connection, block, sizeof(block))) > 0;) {
    page.append(block, size);
  }
  return absl::StrSplit(page, '\n');
}

}  // namespace inkwell::test
