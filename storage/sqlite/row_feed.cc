#include "storage/sqlite/row_feed.h"

#include <absl/functional/overload.h>

namespace inkwell::storage {
namespace {

constexpr char kFeedName[] = "__inkwell_fed_rows";

std::string FeedColumns(size_t count) {
  std::string list;
  for (size_t i = 0; i < count; ++i) absl::StrAppend(&list, i == 0 ? "c" : ", c", i);
  return list;
}

void SetResult(sqlite3_context* context, const Cell& cell) {
  std::visit(absl::Overload{[&](Null) { sqlite3_result_null(context); },
                            [&](int64_t integer) { sqlite3_result_int64(context, integer); },
                            [&](double real) { sqlite3_result_double(context, real); },
                            [&](std::string_view text) {
                              sqlite3_result_text64(context, NonNullData(text), text.size(),
                                                    SQLITE_STATIC, SQLITE_UTF8);
                            },
                            [&](BlobView blob) {
                              sqlite3_result_blob64(context, NonNullData(blob.bytes),
                                                    blob.bytes.size(), SQLITE_STATIC);
                            }},
             cell);
}

}  // namespace

struct RowFeed::Table : sqlite3_vtab {
  static RowFeed& FeedOf(sqlite3_vtab_cursor* cursor) {
    return *static_cast<Table*>(cursor->pVtab)->feed;
  }

  RowFeed* feed;
};

const sqlite3_module RowFeed::kModule = {
    .xConnect =
        [](sqlite3* database, void* feed, int, const char* const*, sqlite3_vtab** table, char**) {
          const int code = sqlite3_declare_vtab(
              database, absl::StrCat("CREATE TABLE x(", FeedColumns(kMaxColumns), ")").c_str());
          if (code != SQLITE_OK) return code;
          sqlite3_vtab_config(database, SQLITE_VTAB_DIRECTONLY);
          *table = new Table{{}, static_cast<RowFeed*>(feed)};
          return SQLITE_OK;
        },
    .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<Table*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new sqlite3_vtab_cursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete cursor;
          return SQLITE_OK;
        },
    .xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int,
                  sqlite3_value**) { return Table::FeedOf(cursor).Advance(); },
    .xNext = [](sqlite3_vtab_cursor* cursor) { return Table::FeedOf(cursor).Advance(); },
    .xEof = [](sqlite3_vtab_cursor* cursor) -> int { return Table::FeedOf(cursor).row_->empty(); },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int index) {
          SetResult(context, (*Table::FeedOf(cursor).row_)[index]);
          return SQLITE_OK;
        },
    .xRowid = [](sqlite3_vtab_cursor*, sqlite3_int64*) { return SQLITE_MISUSE; },
};

absl::Status RowFeed::Install(Connection& connection) {
  const int code = sqlite3_create_module(connection.handle(), kFeedName, &kModule, this);
  return code == SQLITE_OK ? absl::OkStatus() : connection.Failure(code);
}

std::string RowFeed::Select(size_t columns) {
  return absl::StrCat("SELECT ", FeedColumns(columns), " FROM ", kFeedName);
}

absl::Status RowFeed::Feed(NextRow next_row, Statement& statement) {
  next_row_.emplace(next_row);
  row_ = std::span<const Cell>();
  const absl::Status status = statement.Step().status();
  next_row_.reset();
  return row_.ok() ? status : row_.status();
}

int RowFeed::Advance() {
  row_ = next_row_ ? (*next_row_)() : std::span<const Cell>();
  return row_.ok() ? SQLITE_OK : SQLITE_ERROR;
}

}  // namespace inkwell::storage
