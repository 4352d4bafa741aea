#include "storage/sql/idempotency.h"

#include <absl/time/clock.h>

#include "base/sha256.h"
#include "base/stable_bytes.h"
#include "base/text.h"
#include "storage/definitions/own_module.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxKeySize = 256;

// One step of removal holds the writer for a few milliseconds.
constexpr int64_t kKeysPerRemoval = 512;
constexpr int64_t kBytesPerRemoval = 4 * kMiB;

// Rowids follow the order of arrival, so the oldest keys are found without another index. An
// interactive transaction's key has an empty hash and response.
const OwnModule& KeyModule() {
  static const OwnModule kModule("inkwell.idempotency/v1", {{R"(CREATE TABLE __inkwell_idempotency (
    sequence INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    stored_at_ms INTEGER NOT NULL,
    request_hash TEXT NOT NULL,
    response BLOB NOT NULL
) STRICT)"}});
  return kModule;
}

int64_t NowMs() { return absl::ToUnixMillis(absl::Now()); }

// Keys stored at or before this have expired.
int64_t ExpiryMs(const Connection& connection) {
  const Duration lifetime = connection.settings().idempotency_key_lifetime;
  return NowMs() - std::chrono::duration_cast<std::chrono::milliseconds>(lifetime).count();
}

// The response stored under `key`, if it is in use.
absl::StatusOr<std::optional<std::string>> FindKey(Connection& connection, std::string_view key,
                                                   std::string_view request_hash) {
  if (key.size() > kMaxKeySize) {
    return kInvalidRequest("an idempotency key has at most ", kMaxKeySize, " bytes");
  }
  ABSL_RETURN_IF_ERROR(KeyModule().Install(connection));
  ABSL_ASSIGN_OR_RETURN(Statement row,
                        connection.Query("SELECT request_hash, response FROM __inkwell_idempotency "
                                         "WHERE key = ?1 AND stored_at_ms > ?2",
                                         {key, ExpiryMs(connection)}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return std::nullopt;
  if (row.bytes(0) == request_hash) return std::string(row.bytes(1));
  return kKeyReused("the idempotency key \"", Excerpt(key), "\" belongs to another request");
}

absl::Status StoreKey(Connection& connection, std::string_view key, std::string_view request_hash,
                      std::string_view response) {
  return connection
      .Run("REPLACE INTO __inkwell_idempotency VALUES (NULL, ?1, ?2, ?3, ?4)",
           {key, NowMs(), request_hash, BlobView{response}})
      .status();
}

}  // namespace

std::string HashRequest(const v1::ExecuteRequest& request) {
  return Sha256Hex(StableBytes(request));
}

absl::Status RunOnce(Connection& connection, std::string_view key, std::string_view request_hash,
                     v1::ExecuteResponse& response, absl::FunctionRef<absl::Status()> run) {
  ABSL_ASSIGN_OR_RETURN(const auto stored, FindKey(connection, key, request_hash));
  if (!stored) {
    ABSL_RETURN_IF_ERROR(run());
    return StoreKey(connection, key, request_hash, response.SerializeAsString());
  }
  if (!response.ParseFromString(*stored)) return kCorrupt("a stored response is damaged");
  response.set_replayed(true);
  return absl::OkStatus();
}

absl::Status ClaimTransactionKey(Connection& connection, std::string_view key) {
  ABSL_ASSIGN_OR_RETURN(const auto stored, FindKey(connection, key, ""));
  if (!stored) return StoreKey(connection, key, "", "");
  return kAlreadyCommitted("a transaction has committed under the key \"", Excerpt(key), "\"");
}

absl::StatusOr<bool> RemoveExpiredKeys(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const bool installed, KeyModule().IsInstalled(connection));
  if (!installed) return false;
  // Keys stored while the clock was ahead are passed over, so that they hold up no others.
  ABSL_ASSIGN_OR_RETURN(
      const int64_t removed,
      connection.Run(R"(
      DELETE FROM __inkwell_idempotency WHERE sequence IN (
        SELECT sequence FROM (
          SELECT *, sum(size) OVER (ORDER BY sequence) - size AS size_before FROM (
            SELECT sequence, stored_at_ms, length(response) AS size FROM __inkwell_idempotency
            WHERE stored_at_ms <= ?1 ORDER BY sequence LIMIT ?2)
          WHERE stored_at_ms <= ?3)
        WHERE size_before < ?4))",
                     {NowMs(), kKeysPerRemoval, ExpiryMs(connection), kBytesPerRemoval}));
  return removed > 0;
}

}  // namespace inkwell::storage
