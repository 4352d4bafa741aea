#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace inkwell::storage {

// The SHA-256 of bytes that come in parts.
class RunningHash {
 public:
  RunningHash();

  void Add(std::string_view bytes);
  // In lower-case hex. Call it once, last.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace inkwell::storage
