#include "storage/maintenance/running_hash.h"

#include <absl/log/check.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

namespace inkwell::storage {

RunningHash::RunningHash() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  CHECK(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void RunningHash::Add(std::string_view bytes) {
  CHECK(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string RunningHash::Finish() {
  unsigned char digest[32];
  CHECK(EVP_DigestFinal_ex(context_.get(), digest, nullptr));
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof(digest)});
}

}  // namespace inkwell::storage
