#include "server/http/tls_context.h"

#include "base/file.h"
#include "base/sha256.h"

namespace inkwell::server::http {

absl::Status TlsContext::ReloadIfChanged() try {
  namespace ssl = boost::asio::ssl;
  using boost::asio::buffer;
  if (flags_.tls_cert.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::string chain, ReadWholeFile(flags_.tls_cert));
  ABSL_ASSIGN_OR_RETURN(const std::string key, ReadWholeFile(flags_.tls_key));
  std::string authorities;
  if (!flags_.tls_client_ca.empty()) {
    ABSL_ASSIGN_OR_RETURN(authorities, ReadWholeFile(flags_.tls_client_ca));
  }
  const std::string hash = Sha256Hex(absl::StrCat(chain, key, authorities));
  if (hash == hash_of_files_) return absl::OkStatus();

  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX* const native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  SSL_CTX_set_session_id_context(native, reinterpret_cast<const unsigned char*>("inkwell"), 7);
  context->set_password_callback([](size_t, auto) { return std::string(); });
  context->use_certificate_chain(buffer(chain));
  context->use_private_key(buffer(key), ssl::context::pem);
  if (!flags_.tls_client_ca.empty()) {
    context->add_certificate_authority(buffer(authorities));
    context->set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  }
  if (SSL_CTX_check_private_key(native) != 1) {
    return absl::InvalidArgumentError("the certificate and the key do not match");
  }
  current_ = std::move(context);
  hash_of_files_ = hash;
  return absl::OkStatus();
} catch (const boost::system::system_error& error) {
  return absl::InvalidArgumentError(error.code().message());
}

}  // namespace inkwell::server::http
