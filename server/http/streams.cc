#include "server/http/streams.h"

#include <absl/strings/strip.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/tokens.h"

namespace inkwell::server::http {
namespace {

constexpr ErrorKind kStreamExpired{absl::StatusCode::kInvalidArgument, "STREAM_EXPIRED"};

// A header has no line break, so two pairs never give the same text.
std::string KeyOf(std::string_view baton, const Credentials& owner) {
  return Sha256Hex(absl::StrCat(owner.authorization.value_or(""), "\n", baton));
}

}  // namespace

std::string Streams::NewBaton() { return std::string(absl::StripPrefix(NewToken(), "inkwell_")); }

void Streams::Put(std::string_view baton, const Credentials& owner,
                  std::unique_ptr<Stream> stream) {
  std::string key = KeyOf(baton, owner);
  absl::MutexLock lock(mutex_);
  if (waiting_.size() >= max_count_) {
    const auto idle = std::find_if(waiting_.begin(), waiting_.end(),
                                   [](const auto& entry) { return !entry.second.stream->call; });
    if (idle != waiting_.end()) waiting_.erase(idle);
  }
  waiting_.try_emplace(std::move(key), Waiting{std::move(stream), storage::Clock::now()});
}

absl::StatusOr<std::unique_ptr<Stream>> Streams::Take(std::string_view baton,
                                                      const Credentials& owner) {
  const std::string key = KeyOf(baton, owner);
  absl::MutexLock lock(mutex_);
  if (auto entry = waiting_.extract(key)) return std::move(entry.mapped().stream);
  return kStreamExpired(
      "the baton has expired, was used before, or is that of another token or daemon; a "
      "transaction that it had open does not commit");
}

void Streams::CloseExpired() {
  const storage::TimePoint oldest = storage::Clock::now() - lifetime_;
  absl::MutexLock lock(mutex_);
  while (!waiting_.empty() && waiting_.front().second.since < oldest) waiting_.pop_front();
}

void Streams::CloseAll() {
  absl::MutexLock lock(mutex_);
  waiting_.clear();
}

}  // namespace inkwell::server::http
