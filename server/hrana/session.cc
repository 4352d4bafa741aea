#include "server/hrana/session.h"

#include "storage/errors.h"

namespace inkwell::server::hrana {
namespace {

constexpr size_t kMaxStoredBytes = 4 * storage::kMiB;

size_t MemoryOf(const SqlText& sql) { return sizeof sql + sql.text.size(); }

}  // namespace

absl::Status Session::Store(int32_t id, SqlText&& sql) {
  if (stored_.contains(id)) return storage::kInvalidRequest("the sql_id ", id, " is in use");
  const size_t total = stored_bytes_.bytes() + MemoryOf(sql);
  if (total > kMaxStoredBytes) {
    return storage::kSqlTooLarge("a stream stores at most ", kMaxStoredBytes, " bytes of SQL");
  }
  ABSL_RETURN_IF_ERROR(stored_bytes_.TrySet(total));
  stored_.emplace(id, std::move(sql));
  return absl::OkStatus();
}

void Session::Forget(int32_t id) {
  if (const auto entry = stored_.extract(id)) {
    stored_bytes_.Set(stored_bytes_.bytes() - MemoryOf(entry.mapped()));
  }
}

absl::StatusOr<const SqlText*> Session::SqlOf(const Step& step) const {
  if (!step.sql_id) return &step.sql;
  const auto found = stored_.find(*step.sql_id);
  if (found != stored_.end()) return &found->second;
  return storage::kInvalidRequest("no SQL is stored as ", *step.sql_id, " on this stream");
}

}  // namespace inkwell::server::hrana
