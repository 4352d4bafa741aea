#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/config/flags.h"

namespace inkwell::server {

// Credentials that follow the files of the --tls-* flags. Fails if those cannot work now.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> TlsCredentials(const Flags& flags);

}  // namespace inkwell::server
