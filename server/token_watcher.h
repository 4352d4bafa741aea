#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "base/tokens.h"

namespace inkwell::server {

// Follows the token file, so that tokens can be added and revoked without a restart.
class TokenWatcher {
 public:
  explicit TokenWatcher(std::string path) : path_(std::move(path)) {}

  // The tokens, if the file differs from when this was last called. Each fault is reported once.
  absl::StatusOr<std::optional<TokenFile>> ReadIfChanged();

 private:
  const std::string path_;
  std::optional<absl::StatusOr<std::string>> last_;
};

}  // namespace inkwell::server
