#include "tests/bench/loopback_tls.h"

#include <absl/cleanup/cleanup.h>
#include <absl/status/status_macros.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/bench/run_program.h"

namespace inkwell::bench {
namespace {

absl::StatusOr<int> FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [probe] { close(probe); };
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe, generic, size) != 0 || getsockname(probe, generic, &size) != 0) {
    return absl::ErrnoToStatus(errno, "finding a free port");
  }
  return ntohs(address.sin_port);
}

}  // namespace

absl::StatusOr<LoopbackTls> PrepareLoopbackTls(const Plan& plan,
                                               const test::TempDirectory& directory) {
  LoopbackTls tls{.certificate = directory.File("tls.pem"), .key = directory.File("tls.key")};
  ABSL_RETURN_IF_ERROR(
      RunProgram({plan.postgres + "/bin/openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                  "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=bench", "-addext",
                  "subjectAltName=IP:127.0.0.1", "-keyout", tls.key, "-out", tls.certificate})
          .status());
  ABSL_ASSIGN_OR_RETURN(tls.port, FreePort());
  return tls;
}

}  // namespace inkwell::bench
