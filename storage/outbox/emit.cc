#include "storage/outbox/emit.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>
#include <absl/time/clock.h>
#include <google/protobuf/io/coded_stream.h>

#include "base/framing.h"
#include "base/sha256.h"
#include "base/text.h"
#include "storage/outbox/tables.h"

namespace inkwell::storage {
namespace {

using google::protobuf::io::CodedOutputStream;

constexpr size_t kMaxEmissionIdSize = 256;

// The serialised v1::OutboxEntry, without its sequence.
std::string EncodeEntry(const Envelopes& envelopes) {
  std::string entry;
  for (const v1::Envelope& envelope : envelopes) {
    AppendElement(envelope, entry, v1::OutboxEntry::kEnvelopesFieldNumber);
  }
  return entry;
}

// Equal exactly for the retries of one entity write.
std::string WriteDigest(std::string_view entry, std::string_view state_hash) {
  std::string digest;
  (void)absl::HexStringToBytes(Sha256Hex(absl::StrCat(state_hash.size(), ":", state_hash, entry)),
                               &digest);
  return digest;
}

// The digest covers all of the envelopes, so only the first id's row carries it and the token.
absl::Status AppendEntry(Connection& connection, const Envelopes& envelopes, std::string_view entry,
                         Cell digest, Cell token) {
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  const int64_t now = absl::ToUnixMillis(absl::Now());
  for (const v1::Envelope& envelope : envelopes) {
    ABSL_ASSIGN_OR_RETURN(
        const int64_t added,
        connection.Run("INSERT OR IGNORE INTO __inkwell_outbox_emissions VALUES (?1, ?2, ?3, ?4)",
                       {envelope.emission_id(), std::exchange(digest, Null{}),
                        std::exchange(token, Null{}), now}));
    if (added == 0) {
      return kEmissionExists("the emission id \"", Excerpt(envelope.emission_id()),
                             "\" has been used");
    }
  }
  connection.AnnounceCommit();
  return connection
      .Run("INSERT INTO __inkwell_outbox VALUES (NULL, ?1, ?2)", {BlobView{entry}, now})
      .status();
}

}  // namespace

absl::Status CheckEnvelopes(const Envelopes& envelopes, const Settings& settings) {
  absl::flat_hash_set<std::string_view> ids;
  size_t bytes = kPageOverhead + kEntryOverhead;
  for (const v1::Envelope& envelope : envelopes) {
    const std::string& id = envelope.emission_id();
    if (id.empty() || id.size() > kMaxEmissionIdSize) {
      return kInvalidRequest("an envelope needs an `emission_id` of 1 to ", kMaxEmissionIdSize,
                             " bytes");
    }
    if (!ids.insert(id).second) {
      return kInvalidRequest("two envelopes have the emission id \"", Excerpt(id), "\"");
    }
    const size_t size = envelope.ByteSizeLong();
    bytes += 1 + CodedOutputStream::VarintSize64(size) + size;
    if (bytes > settings.max_response_size) {
      return PastLimit(kEnvelopesTooLarge, "the envelopes of one `emit` must fit one response",
                       "max-response-size", settings.max_response_size);
    }
  }
  return absl::OkStatus();
}

absl::Status Emit(Connection& connection, const Envelopes& envelopes) {
  if (envelopes.empty()) return absl::OkStatus();
  if (connection.read_only()) return kWriteInRead("a read cannot `emit`");
  return AppendEntry(connection, envelopes, EncodeEntry(envelopes), Null{}, Null{});
}

absl::StatusOr<std::optional<std::string>> FindEmittedWrite(Connection& connection,
                                                            const Envelopes& envelopes,
                                                            std::string_view state_hash) {
  if (envelopes.empty()) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(const bool installed, OutboxModule().IsInstalled(connection));
  if (!installed) return std::nullopt;
  for (const v1::Envelope& envelope : envelopes) {
    ABSL_ASSIGN_OR_RETURN(
        Statement row,
        connection.Query("SELECT write_digest, token FROM __inkwell_outbox_emissions WHERE id = ?1",
                         {envelope.emission_id()}));
    ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
    if (!found) continue;
    if (row.bytes(0) == WriteDigest(EncodeEntry(envelopes), state_hash)) {
      return std::string(row.bytes(1));
    }
    return kIdentityConflict("the emission id \"", Excerpt(envelope.emission_id()),
                             "\" belongs to a write with another state or other envelopes");
  }
  return std::nullopt;
}

absl::Status EmitWithWrite(Connection& connection, const Envelopes& envelopes,
                           std::string_view state_hash, std::string_view token) {
  if (envelopes.empty()) return absl::OkStatus();
  const std::string entry = EncodeEntry(envelopes);
  return AppendEntry(connection, envelopes, entry, BlobView{WriteDigest(entry, state_hash)}, token);
}

}  // namespace inkwell::storage
