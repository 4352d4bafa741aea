#include "server/listeners/tls.h"

#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/pem.h>

#include "base/file.h"
#include "server/listeners/unix_socket.h"

namespace inkwell::server {
namespace {

constexpr unsigned kSecondsBetweenCertificateReads = 1;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The first object of its kind in a PEM file. It never asks for a pass phrase.
template <typename T>
absl::StatusOr<Owned<T>> ReadPem(const std::string& path, std::string_view what,
                                 T* (*read)(BIO*, T**, pem_password_cb*, void*), void (*free)(T*)) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  const Owned<BIO> input(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree);
  Owned<T> object(
      read(input.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr), free);
  if (!object) return kCannotListen(path, " holds no ", what, " in PEM");
  return object;
}

// gRPC would start with such files, and fail each handshake.
absl::Status CheckTlsFiles(const Flags& flags) {
  ABSL_ASSIGN_OR_RETURN(const auto certificate,
                        ReadPem(flags.tls_cert, "certificate", PEM_read_bio_X509, X509_free));
  ABSL_ASSIGN_OR_RETURN(const auto key, ReadPem(flags.tls_key, "unencrypted private key",
                                                PEM_read_bio_PrivateKey, EVP_PKEY_free));
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return kCannotListen(flags.tls_cert, " and ", flags.tls_key, " do not match");
  }
  if (flags.tls_client_ca.empty()) return absl::OkStatus();
  return ReadPem(flags.tls_client_ca, "certificate", PEM_read_bio_X509, X509_free).status();
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> TlsCredentials(const Flags& flags) {
  namespace tls = grpc::experimental;
  ABSL_RETURN_IF_ERROR(CheckTlsFiles(flags));
  const auto files = std::make_shared<tls::FileWatcherCertificateProvider>(
      flags.tls_key, flags.tls_cert, flags.tls_client_ca, kSecondsBetweenCertificateReads);
  if (const absl::Status valid = files->ValidateCredentials(); !valid.ok()) {
    return kCannotListen("the files of --tls-cert, --tls-key and --tls-client-ca: ",
                         valid.message());
  }
  ABSL_ASSIGN_OR_RETURN(auto options, tls::TlsServerCredentialsOptions::Create(files));
  if (!flags.tls_client_ca.empty()) {
    options.set_root_certificate_provider(files);
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

}  // namespace inkwell::server
