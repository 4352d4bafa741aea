#include "tests/bench/inkwell_server.h"

#include <absl/strings/substitute.h>

#include "tests/bench/loopback_tls.h"
#include "tests/support/raw_http.h"

namespace inkwell::bench {

absl::StatusOr<std::unique_ptr<InkwellServer>> InkwellServer::Start(const Plan& plan,
                                                                    Setting setting) {
  namespace fs = std::filesystem;
  auto server = std::make_unique<InkwellServer>();
  std::string program = plan.daemon;
  if (setting == Setting::kSlowSync) {
    program = server->directory_.File("slow-inkwelld");
    test::WriteFile(program, absl::Substitute("#!/bin/sh\nLD_PRELOAD='$0' exec '$1' \"$$@\"\n",
                                              fs::absolute(plan.sync_delay).string(),
                                              fs::absolute(plan.daemon).string()));
    fs::permissions(program, fs::perms::owner_all);
  }
  test::Daemon& daemon = server->daemon_.emplace(program);
  ClientOptions options{.address = daemon.address()};
  std::vector<std::string> flags;
  if (setting == Setting::kTls) {
    ABSL_ASSIGN_OR_RETURN(const LoopbackTls tls, PrepareLoopbackTls(plan, server->directory_));
    const std::string certificate = test::ReadFile(tls.certificate);
    options = {.address = absl::StrCat("127.0.0.1:", tls.port),
               .tls = TlsOptions{certificate, certificate, test::ReadFile(tls.key)}};
    flags = {"--listen=" + options.address, "--tls-cert=" + tls.certificate, "--tls-key=" + tls.key,
             "--tls-client-ca=" + tls.certificate, "--tls-client-role=admin"};
  }
  if (setting == Setting::kHttp) flags = test::HttpFlags(daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start(std::move(flags)));
  server->database_.emplace(std::move(options));
  if (setting == Setting::kHttp) server->database_->http_port() = test::HttpPort(daemon);
  return server;
}

}  // namespace inkwell::bench
