#include "server/token_watcher.h"

#include "base/error.h"
#include "base/file.h"

namespace inkwell::server {

absl::StatusOr<std::optional<TokenFile>> TokenWatcher::ReadIfChanged() {
  absl::StatusOr<std::string> text = ReadWholeFile(path_);
  if (std::exchange(last_, text) == std::optional(text)) return std::nullopt;
  ABSL_RETURN_IF_ERROR(text.status());
  absl::StatusOr<TokenFile> tokens = TokenFile::Parse(*text);
  if (!tokens.ok()) return WithContext(tokens.status(), path_);
  return *std::move(tokens);
}

}  // namespace inkwell::server
