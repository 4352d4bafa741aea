#include "storage/functions/common_sql.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>
#include <string>

#include "storage/exact/sql_values.h"
#include "storage/functions/regexp.h"
#include "storage/functions/series.h"

namespace inkwell::storage {
namespace {

void RandomUuid(sqlite3_context* context, int /*count*/, sqlite3_value** /*arguments*/) {
  char bytes[16];
  sqlite3_randomness(sizeof(bytes), bytes);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);  // Version 4.
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);  // The variant of RFC 9562.
  std::string text = absl::BytesToHexString({bytes, sizeof(bytes)});
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  sqlite3_result_text(context, text.data(), static_cast<int>(text.size()),
                      SQLITE_TRANSIENT);  // NOLINT: SQLite's own cast.
}

struct CommonFunction {
  const char* name;
  int arguments;
  int flags;
  void (*call)(sqlite3_context*, int, sqlite3_value**);
};

// SQLite cannot read a schema that calls a function which it knows with other arguments, as that of
// another program may. So each name is also known with any number of them.
constexpr CommonFunction kCommonFunctions[] = {
    {kRegexpName, 2, SQLITE_DETERMINISTIC, MatchRegexp},
    {kRegexpName, -1, SQLITE_DETERMINISTIC, RefuseArguments},
    {"uuid", 0, 0, RandomUuid},
    {"uuid", -1, SQLITE_DETERMINISTIC, RefuseArguments},
};

}  // namespace

int AddCommonSql(sqlite3* connection) {
  for (const auto& [name, arguments, flags, call] : kCommonFunctions) {
    const int code = sqlite3_create_function(connection, name, arguments, SQLITE_UTF8 | flags,
                                             const_cast<char*>(name), call, nullptr, nullptr);
    if (code != SQLITE_OK) return code;
  }
  return AddSeries(connection);
}

bool IsCommonFunction(std::string_view name) {
  return std::ranges::any_of(kCommonFunctions, [&](const CommonFunction& function) {
    return absl::EqualsIgnoreCase(function.name, name);
  });
}

}  // namespace inkwell::storage
