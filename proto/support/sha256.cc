#include "proto/support/sha256.h"

#include <absl/log/check.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

namespace inkwell {

std::string Sha256Hex(std::string_view bytes) {
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  unsigned char digest[32];
  CHECK(EVP_Digest(bytes.data(), bytes.size(), digest, nullptr, kSha256, nullptr));
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof(digest)});
}

}  // namespace inkwell
