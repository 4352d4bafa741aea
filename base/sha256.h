#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace inkwell {

// The hash of bytes that come in parts.
class Sha256 {
 public:
  Sha256();

  void Add(std::string_view bytes);
  // 64 lower-case hex digits. Call it once, last.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string Sha256Hex(std::string_view bytes);

}  // namespace inkwell
