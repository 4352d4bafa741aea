#include "storage/outbox/dotnet_outbox.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <limits>

#include "base/sha256.h"
#include "base/text.h"
#include "storage/outbox/read.h"

namespace inkwell::storage {
namespace {

constexpr size_t kDefaultContentLimit = 16 * kMiB;
constexpr int64_t kReceiptFormat = 2;

enum ReceiptColumn { kSequence, kId, kFormat, kLength, kHash };

absl::Status CheckReceiptTable(Connection& connection, const std::string& table) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string type,
      connection.QueryText("SELECT type FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE "
                           "AND type = 'table'",
                           {table}));
  if (type.empty()) return kUnknownOutbox("there is no table \"", Excerpt(table), "\"");
  return absl::OkStatus();
}

bool IsDirectReceiptId(std::string_view id) {
  return absl::ConsumePrefix(&id, "direct/v1/") && id.size() == 32 &&
         std::ranges::all_of(id, absl::ascii_isxdigit);
}

// The length of the receipt's content, if all that can be checked without the content is right.
absl::StatusOr<size_t> CheckedLength(const Statement& row, size_t limit) {
  const int64_t sequence = row.integer(kSequence);
  if (row.integer(kFormat) != kReceiptFormat) {
    return kUnsupportedFormat("the receipt ", sequence, " has the format ", row.integer(kFormat),
                              ", not ", kReceiptFormat);
  }
  const size_t length = row.integer(kLength);
  if (length > limit) {
    return kResponseTooLarge("the receipt ", sequence, " has ", length,
                             " bytes, and `max_bytes` is ", limit);
  }
  if (length == 0) return kCorrupt("the receipt ", sequence, " is empty");
  if (!IsDirectReceiptId(row.bytes(kId))) {
    return kCorrupt("the receipt ", sequence, " does not have the id of a direct commit");
  }
  return length;
}

}  // namespace

absl::Status ReadDotnetOutbox(Connection& connection, const v1::ReadDotnetOutboxRequest& request,
                              v1::ReadDotnetOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const int64_t max_commits, PageLength(request.max_commits()));
  const size_t ceiling = connection.settings().max_value_size;
  if (request.max_bytes() > ceiling) {
    return PastLimit(kValueTooLarge, "`max_bytes` is too large", "max-value-size", ceiling);
  }
  const size_t limit = request.max_bytes() == 0 ? kDefaultContentLimit : request.max_bytes();
  const std::string table = request.table() + "__receipts";
  ABSL_RETURN_IF_ERROR(CheckReceiptTable(connection, table));

  // The content is fetched apart, so that one past the limit is never loaded.
  const std::string from = absl::StrCat(" FROM ", QuoteIdentifier(table));
  const auto after = static_cast<int64_t>(
      std::min<uint64_t>(request.after_sequence(), std::numeric_limits<int64_t>::max()));
  absl::StatusOr<Statement> rows =
      connection.Query(absl::StrCat("SELECT sequence, id, format, octet_length(content), hash",
                                    from, " WHERE kind = 1 AND sequence > ?1 ORDER BY sequence"),
                       {after});
  if (kInvalidSql.Is(rows.status())) {
    return kUnsupportedFormat("\"", Excerpt(table), "\" is not a .NET outbox at version 2: ",
                              ToError(rows.status()).message());
  }
  ABSL_RETURN_IF_ERROR(rows.status());
  const std::string select_content = absl::StrCat("SELECT content", from, " WHERE sequence = ?1");
  for (size_t bytes = 0; response.commits_size() < max_commits;) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows->Step());
    if (!found) break;
    ABSL_ASSIGN_OR_RETURN(const size_t length, CheckedLength(*rows, limit));
    bytes += length;
    if (bytes > limit) break;
    const int64_t sequence = rows->integer(kSequence);
    ABSL_ASSIGN_OR_RETURN(std::string content, connection.QueryText(select_content, {sequence}));
    if (Sha256Hex(content) != rows->bytes(kHash)) {
      return kCorrupt("the receipt ", sequence, " does not match its hash");
    }
    if (!IsUtf8(content)) return kCorrupt("the receipt ", sequence, " is not UTF-8");
    v1::DotnetCommit& commit = *response.add_commits();
    commit.set_sequence(sequence);
    commit.set_id(rows->bytes(kId));
    commit.set_content(std::move(content));
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage
