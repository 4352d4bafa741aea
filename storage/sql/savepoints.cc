#include "storage/sql/savepoints.h"

#include <algorithm>

#include "base/text.h"

namespace inkwell::storage {

absl::Status Savepoints::Open(const std::string& name) {
  constexpr size_t kMaxSavepoints = 256;
  constexpr size_t kMaxNameSize = 256;
  if (name.size() > kMaxNameSize) {
    return kInvalidRequest("a savepoint's name has at most ", kMaxNameSize, " bytes");
  }
  if (size() == kMaxSavepoints) {
    return kTooManySavepoints("at most ", kMaxSavepoints, " savepoints can be open");
  }
  ABSL_RETURN_IF_ERROR(connection_.Control(absl::StrCat("SAVEPOINT s", size())));
  open_.emplace_back(name, keys_.mark());
  return absl::OkStatus();
}

absl::StatusOr<size_t> Savepoints::DepthOf(const std::string& name) const {
  const auto found = std::ranges::find_last(open_, name, &Savepoint::name);
  if (found.empty()) return kUnknownSavepoint("no savepoint \"", Excerpt(name), "\" is open");
  return found.begin() - open_.begin();
}

absl::Status Savepoints::RollBackTo(size_t depth) {
  ABSL_RETURN_IF_ERROR(connection_.Control(absl::StrCat("ROLLBACK TO s", depth)));
  keys_.RollBackTo(open_[depth].keys);
  open_.resize(depth + 1);
  return absl::OkStatus();
}

absl::Status Savepoints::ReleaseFrom(size_t depth) {
  open_.resize(depth);
  return connection_.Control(absl::StrCat("RELEASE s", depth));
}

}  // namespace inkwell::storage
