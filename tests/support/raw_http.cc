#include "tests/support/raw_http.h"

#include <absl/log/check.h>
#include <absl/strings/str_cat.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <utility>

#include "base/sha256.h"

namespace inkwell::test {
namespace {

constexpr std::string_view kHttpToken = "token-of-the-tests";

int NumberAfter(std::string_view label, const std::string& text) {
  return std::stoi(text.substr(text.find(label) + label.size(), 10));
}

}  // namespace

std::vector<std::string> HttpFlags(const Daemon& daemon) {
  const std::string tokens = daemon.directory().File("http-tokens");
  WriteFile(tokens, absl::StrCat("web admin sha256:", Sha256Hex(kHttpToken), "\n"));
  return {"--http-listen=127.0.0.1:0", "--token-file=" + tokens};
}

int HttpPort(const Daemon& daemon) { return NumberAfter("http://127.0.0.1:", daemon.log()); }

std::string PostHead(std::string_view path, size_t body_size) {
  return absl::StrCat(
      "POST ", path, " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ", kHttpToken,
      "\r\nContent-Type: application/json\r\nContent-Length: ", body_size, "\r\n\r\n");
}

std::string PostOfSql(std::string_view sql, std::string_view args, bool close) {
  const std::string body =
      absl::StrCat(R"({"requests":[{"type":"execute","stmt":{"sql":")", sql, R"(","args":[)", args,
                   "]}}", close ? R"(,{"type":"close"})" : "", "]}");
  return PostHead("/v2/pipeline", body.size()) + body;
}

RawHttp::RawHttp(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  PCHECK(connect(descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

bool RawHttp::Send(std::string_view bytes) const {
  return std::cmp_equal(send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
}

RawHttp::Response RawHttp::Read() const {
  std::string bytes;
  size_t start = std::string::npos;
  for (size_t end = std::string::npos; bytes.size() < end;) {
    char piece[16384];
    const ssize_t size = recv(descriptor(), piece, sizeof piece, 0);
    if (size <= 0) return {};
    bytes.append(piece, size);
    if (start != std::string::npos || !bytes.contains("\r\n\r\n")) continue;
    start = bytes.find("\r\n\r\n") + 4;
    end = start + NumberAfter("Content-Length: ", bytes);
  }
  return {NumberAfter("HTTP/1.1 ", bytes), bytes.substr(start)};
}

}  // namespace inkwell::test
