#pragma once

#include <absl/container/linked_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>

#include "server/hrana/session.h"
#include "server/http/local_call.h"

namespace inkwell::server::http {

// One of Hrana's streams.
struct Stream {
  explicit Stream(MemoryPool& pool) : session(pool) {}

  hrana::Session session;
  // A Pipeline call. Between requests, only a stream that is in a transaction has one.
  std::optional<LocalCall> call;
};

// The streams that wait for their next request. Thread-safe.
class Streams {
 public:
  Streams(size_t max_count, storage::Duration lifetime)
      : max_count_(max_count), lifetime_(lifetime) {}

  static std::string NewBaton();

  // If there are too many, this closes the oldest that is outside a transaction.
  void Put(std::string_view baton, const Credentials& owner, std::unique_ptr<Stream> stream);
  // A baton works once, and only with the token that it was given to.
  absl::StatusOr<std::unique_ptr<Stream>> Take(std::string_view baton, const Credentials& owner);

  void CloseExpired();
  void CloseAll();

 private:
  struct Waiting {
    std::unique_ptr<Stream> stream;
    storage::TimePoint since;
  };

  const size_t max_count_;
  const storage::Duration lifetime_;
  absl::Mutex mutex_;
  absl::linked_hash_map<std::string, Waiting> waiting_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
};

}  // namespace inkwell::server::http
