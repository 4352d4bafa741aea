#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/status/statusor.h>

#include "inkwell/v1/sql.pb.h"
#include "server/hrana/request.h"

namespace inkwell::server::hrana {

// What a stream remembers between its requests.
class Session {
 public:
  explicit Session(MemoryPool& pool) : stored_bytes_(pool) { stored_bytes_.CountIfSmallToo(); }

  v1::SqlState& state() { return state_; }
  bool is_autocommit() const { return state_.transaction() == state_.TRANSACTION_UNSPECIFIED; }

  absl::Status Store(int32_t id, SqlText&& sql);
  void Forget(int32_t id);

  // The step's own text, or the stored one that it names.
  absl::StatusOr<const SqlText*> SqlOf(const Step& step) const;

 private:
  v1::SqlState state_;
  absl::node_hash_map<int32_t, SqlText> stored_;
  Charge stored_bytes_;
};

}  // namespace inkwell::server::hrana
