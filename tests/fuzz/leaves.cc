// The input is a table's only page: its first bytes, a line break, and its last bytes.
#include <absl/cleanup/cleanup.h>
#include <absl/functional/overload.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <sqlite3.h>

#include <bit>
#include <random>

#include "storage/sqlite/table_leaf.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

constexpr size_t kLeafSize = 512;

std::string FileWithRows(std::string_view rows) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  const std::string sql = absl::StrCat("PRAGMA page_size = ", kLeafSize,
                                       "; CREATE TABLE t(a, b REAL, c); "
                                       "INSERT INTO t(rowid, a, b, c) VALUES ",
                                       rows);
  sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
  sqlite3_int64 size = 0;
  unsigned char* bytes = sqlite3_serialize(database, "main", &size, 0);
  std::string file(reinterpret_cast<const char*>(bytes), size);
  sqlite3_free(bytes);
  sqlite3_close(database);
  return file;
}

bool IsSameValue(const storage::Cell& cell, sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  const auto has_bytes = [&](std::string_view bytes) {
    const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
    return bytes == std::string_view(data, sqlite3_value_bytes(value));
  };
  return std::visit(
      absl::Overload{
          [&](storage::Null) { return type == SQLITE_NULL; },
          [&](int64_t whole) {
            return type == SQLITE_INTEGER && whole == sqlite3_value_int64(value);
          },
          [&](double real) {
            return type == SQLITE_FLOAT && std::bit_cast<uint64_t>(real) ==
                                               std::bit_cast<uint64_t>(sqlite3_value_double(value));
          },
          [&](std::string_view text) { return type == SQLITE_TEXT && has_bytes(text); },
          [&](storage::BlobView blob) { return type == SQLITE_BLOB && has_bytes(blob.bytes); }},
      cell);
}

// The daemon decodes a page only after SQLite has stepped onto it.
absl::StatusOr<bool> CheckLeaf(std::string_view input) {
  const size_t gap = input.find('\n');
  if (gap == input.npos || input.size() > kLeafSize) return false;
  const std::string page = std::string(input).replace(gap, 1, kLeafSize - input.size() + 1, '\0');
  storage::TableLeaf leaf({{}, {0}, {1, /*is_real=*/true}, {2}});
  if (!leaf.Open(page)) return false;

  static const std::string kSchemaPage = FileWithRows("(1, 1, 1, 1)").substr(0, kLeafSize);
  std::string file = kSchemaPage + page;
  sqlite3* database = nullptr;
  sqlite3_stmt* select = nullptr;
  const absl::Cleanup close = [&] {
    sqlite3_finalize(select);
    sqlite3_close(database);
  };
  sqlite3_open(":memory:", &database);
  sqlite3_deserialize(database, "main", reinterpret_cast<unsigned char*>(file.data()),
                      std::ssize(file), std::ssize(file), SQLITE_DESERIALIZE_READONLY);
  INKWELL_REQUIRE(sqlite3_prepare_v2(database, "SELECT rowid, * FROM t", -1, &select, nullptr) ==
                  SQLITE_OK);
  int code = sqlite3_step(select);
  if (code != SQLITE_ROW) return false;
  for (int row = 0; row < std::ssize(leaf.rowids()); ++row, code = sqlite3_step(select)) {
    INKWELL_REQUIRE(code == SQLITE_ROW);
    for (int index = 0; const storage::TableLeaf::Column& column : leaf.columns()) {
      INKWELL_REQUIRE(IsSameValue(column[row], sqlite3_column_value(select, index++)));
    }
  }
  INKWELL_REQUIRE(code == SQLITE_DONE);
  return true;
}

Inputs LeafSeeds() {
  Inputs seeds;
  for (const char* rows : {
           "(1, NULL, 0, 1), (2, -1, 300, 70000), (200, 1e9, 5000000000, -9000000000000000000)",
           "(-5, '', 2.5, x''), (70000, printf('%070d', 1), 9e999, x'00FF0A')",
           "(1, 20000000, -0.0, 'é'), (9223372036854775807, 2, 'text', 3)",
       }) {
    std::string page = FileWithRows(rows).substr(kLeafSize);
    const size_t gap = page.find(std::string(kLeafSize / 4, '\0'));
    seeds.push_back(page.replace(gap, page.find_first_not_of('\0', gap) - gap, "\n"));
  }
  return seeds;
}

// Moving the bytes would spoil every row, so this changes a few in their places.
std::string ChangeBytes(std::string_view input, std::string_view /*donor*/, uint32_t seed) {
  std::minstd_rand random(seed);
  std::string changed(input);
  for (size_t left = 1 + random() % 3; left > 0 && !changed.empty(); --left) {
    changed[random() % changed.size()] = static_cast<char>(random() % (left == 1 ? 16 : 256));
  }
  return changed;
}

}  // namespace

Harness LeavesHarness() { return {"leaves", CheckLeaf, LeafSeeds, ChangeBytes}; }

}  // namespace inkwell::fuzz
