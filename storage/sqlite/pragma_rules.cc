#include "storage/sqlite/pragma_rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>

#include "base/text.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {
namespace {

using PragmaAnswer = absl::StatusOr<std::optional<PragmaStandIn>>;

// SQLite runs these, with or without an argument.
constexpr std::string_view kInspections[] = {
    "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
    "integrity_check",   "quick_check",      "table_info", "table_list", "table_xinfo"};

// And these without one.
constexpr std::string_view kFacts[] = {
    "collation_list", "compile_options", "data_version", "freelist_count", "function_list",
    "max_page_count", "module_list",     "page_count",   "pragma_list",    "schema_version"};

// They are in the file's header, so setting one is a write like any other.
constexpr std::string_view kHeaderFields[] = {"application_id", "user_version"};

// Requests for work that the daemon does by itself, or for what it keeps to itself.
struct Errand {
  std::string_view name;
  std::string_view stand_in;  // Empty for no columns.
};
constexpr Errand kErrands[] = {
    {"database_list", "SELECT 0 AS seq, 'main' AS name, '' AS file"},
    {"optimize", "SELECT NULL AS optimize WHERE 0"},
    {"shrink_memory", ""},
    // What SQLite says while another connection is in charge of the checkpoint.
    {"wal_checkpoint", "SELECT 1 AS busy, -1 AS log, -1 AS checkpointed"},
};

// Settings that could change only speed or memory. Some answer with the number, within bounds.
struct Tuning {
  std::string_view name;
  std::string_view column = {};
  int64_t least = 0;
  int64_t most = std::numeric_limits<int32_t>::max();
};
constexpr Tuning kTunings[] = {
    {"analysis_limit", "analysis_limit"},
    {"automatic_index"},
    {"busy_timeout", "timeout"},
    {"cache_size"},
    {"cache_spill"},
    {"cell_size_check"},
    {"checkpoint_fullfsync"},
    {"fullfsync"},
    {"journal_size_limit", "journal_size_limit", -1, std::numeric_limits<int64_t>::max()},
    {"mmap_size", "mmap_size", 0, 0x7fff0000},
    {"read_uncommitted"},  // It matters only in a shared cache.
    {"soft_heap_limit", "soft_heap_limit", 0, std::numeric_limits<int64_t>::max()},
    {"temp_store"},
    {"threads", "threads", 0, 8},
    {"wal_autocheckpoint", "wal_autocheckpoint"},
};

constexpr std::string_view kWouldChangeResults =
    "it would change the results of other callers, who share the daemon's connections";

// Settings that are on or off for good.
struct Switch {
  std::string_view name;
  bool on;
  std::string_view reason = kWouldChangeResults;
};
constexpr Switch kSwitches[] = {
    {"case_sensitive_like", false, "callers share the daemon's connections; use GLOB or REGEXP"},
    {"count_changes", false},
    {"defer_foreign_keys", false, "only a SQL session, such as `inkwell shell`, can defer them"},
    {"empty_result_callbacks", false},
    {"foreign_keys", true,
     "only an admin's SQL session, such as `inkwell shell`, can put their checks off"},
    {"full_column_names", false},
    {"ignore_check_constraints", false, "constraints are always enforced"},
    {"legacy_alter_table", false},
    {"query_only", false,
     "callers share the daemon's connections; use `read_only`, a read transaction or a token with "
     "the role read"},
    {"recursive_triggers", false},
    {"reverse_unordered_selects", false},
    {"secure_delete", false, "the daemon does not overwrite what is deleted"},
    {"short_column_names", true},
    {"trusted_schema", true},
    {"writable_schema", false, "it could damage the file"},
};

bool ValueIsOneOf(const Pragma& pragma, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, absl::AsciiStrToLower(pragma.value.value_or("")));
}

std::optional<int64_t> IntegerOf(const Pragma& pragma) {
  const std::string value = pragma.value.value_or("");
  int64_t number = 0;
  const bool parsed = absl::StartsWithIgnoreCase(value, "0x") ? absl::SimpleHexAtoi(value, &number)
                                                              : absl::SimpleAtoi(value, &number);
  return parsed ? std::optional(number) : std::nullopt;
}

std::string RefusalOf(const Pragma& pragma, std::string_view reason) {
  return absl::StrCat("PRAGMA ", Excerpt(pragma.name), pragma.value ? "=" : "",
                      Excerpt(pragma.value.value_or("")), " is refused: ", reason);
}

absl::Status Refuse(const Pragma& pragma, std::string_view reason) {
  return kForbiddenSql.With(RefusalOf(pragma, reason), SQLITE_AUTH);
}

PragmaStandIn NoColumns() { return {"SELECT NULL WHERE 0", /*has_columns=*/false}; }

// For the settings that SQLite answers with their new value.
PragmaStandIn ReadingOf(const Pragma& pragma) { return {"PRAGMA " + pragma.name}; }

PragmaAnswer SetSynchronous(Connection& connection, const Pragma& pragma) {
  if (ValueIsOneOf(pragma, {"normal", "1", "on", "yes", "true"}))
    return NoColumns();                                      // It gets that or more.
  if (!ValueIsOneOf(pragma, {"full", "2", "extra", "3"})) {  // With a WAL, EXTRA is FULL.
    return Refuse(pragma, "the daemon always syncs; its --durability is full or normal");
  }
  if (connection.settings().durability == Durability::kFull) return NoColumns();
  return Refuse(pragma, "the daemon runs with --durability normal");
}

PragmaAnswer SetJournalMode(Connection& /*connection*/, const Pragma& pragma) {
  if (ValueIsOneOf(pragma, {"wal"})) return ReadingOf(pragma);
  return Refuse(pragma, "the daemon needs the WAL");
}

PragmaAnswer SetLockingMode(Connection& /*connection*/, const Pragma& pragma) {
  if (ValueIsOneOf(pragma, {"normal"})) return ReadingOf(pragma);
  return Refuse(pragma, "the daemon's connections share the file");
}

PragmaAnswer SetEncoding(Connection& /*connection*/, const Pragma& pragma) {
  if (ValueIsOneOf(pragma, {"utf-8", "utf8"})) return NoColumns();
  return Refuse(pragma, "callers send and get text as UTF-8");
}

PragmaAnswer KeepFileLayout(Connection& connection, const Pragma& pragma,
                            std::optional<int64_t> wanted) {
  ABSL_ASSIGN_OR_RETURN(const std::string held, connection.QueryText(ReadingOf(pragma).sql));
  if (wanted && absl::StrCat(*wanted) == held) return NoColumns();
  return Refuse(pragma, absl::StrCat("the file has ", held, ", and keeps that while it is served"));
}

PragmaAnswer SetPageSize(Connection& connection, const Pragma& pragma) {
  return KeepFileLayout(connection, pragma, IntegerOf(pragma));
}

PragmaAnswer SetAutoVacuum(Connection& connection, const Pragma& pragma) {
  std::optional<int64_t> wanted = IntegerOf(pragma);
  for (int64_t mode = 0; const char* word : {"none", "full", "incremental"}) {
    if (ValueIsOneOf(pragma, {word})) wanted = mode;
    ++mode;
  }
  return KeepFileLayout(connection, pragma, wanted);
}

// Settings with more values than on and off.
struct Choice {
  std::string_view name;
  PragmaAnswer (*set)(Connection&, const Pragma&);
};
constexpr Choice kChoices[] = {
    {"auto_vacuum", SetAutoVacuum},   {"encoding", SetEncoding},  {"journal_mode", SetJournalMode},
    {"locking_mode", SetLockingMode}, {"page_size", SetPageSize}, {"synchronous", SetSynchronous},
};

template <typename Rule, size_t kSize>
const Rule* RuleFor(const Rule (&rules)[kSize], const Pragma& pragma) {
  const Rule* found = std::ranges::find(rules, pragma.name, &Rule::name);
  return found == std::end(rules) ? nullptr : found;
}

PragmaAnswer RunErrand(const Errand& errand, const Pragma& pragma) {
  // Whoever asks for one of the other modes may copy the file next, and must not be misled.
  if (errand.name == "wal_checkpoint" && pragma.value &&
      !ValueIsOneOf(pragma, {"passive", "noop"})) {
    return Refuse(pragma, "to empty the WAL, use `inkwell checkpoint`");
  }
  return errand.stand_in.empty() ? NoColumns() : PragmaStandIn{std::string(errand.stand_in)};
}

PragmaStandIn Tune(const Tuning& tuning, const Pragma& pragma) {
  if (tuning.column.empty()) return NoColumns();
  const int64_t number = std::clamp(IntegerOf(pragma).value_or(0), tuning.least, tuning.most);
  return {absl::StrCat("SELECT ", number, " AS ", tuning.column)};
}

PragmaAnswer SetSwitch(const Switch& setting, const Pragma& pragma) {
  const std::optional<bool> on = pragma.AsBoolean();
  if (on != setting.on) return Refuse(pragma, on ? setting.reason : "it takes ON or OFF");
  return setting.name == "secure_delete" ? ReadingOf(pragma) : NoColumns();
}

}  // namespace

PragmaAnswer StandInFor(Connection& connection, const Pragma& pragma) {
  if (const Errand* errand = RuleFor(kErrands, pragma)) return RunErrand(*errand, pragma);
  if (!pragma.value) {
    if (pragma.name == "case_sensitive_like") return NoColumns();  // SQLite cannot tell.
    return std::nullopt;
  }
  if (const Tuning* tuning = RuleFor(kTunings, pragma)) return Tune(*tuning, pragma);
  if (const Switch* setting = RuleFor(kSwitches, pragma)) return SetSwitch(*setting, pragma);
  if (const Choice* choice = RuleFor(kChoices, pragma)) return choice->set(connection, pragma);
  return std::nullopt;
}

std::optional<std::string> RefusalToCompile(const Pragma& pragma, std::string_view database) {
  const auto is_in = [&](const auto& names) { return std::ranges::contains(names, pragma.name); };
  const bool is_setting = RuleFor(kTunings, pragma) != nullptr ||
                          RuleFor(kSwitches, pragma) != nullptr ||
                          RuleFor(kChoices, pragma) != nullptr;
  if (is_in(kInspections)) return std::nullopt;
  if (!pragma.value && (is_setting || is_in(kFacts) || is_in(kHeaderFields))) return std::nullopt;
  if (is_in(kHeaderFields)) {
    if (database == "temp") return RefusalOf(pragma, "callers share the temporary database");
    const std::optional<int64_t> number = IntegerOf(pragma);
    if (number && std::in_range<int32_t>(*number)) return std::nullopt;
    return RefusalOf(pragma, "it takes a signed 32-bit integer");  // SQLite would store 0.
  }
  if (is_setting || RuleFor(kErrands, pragma) != nullptr) {
    return RefusalOf(pragma,
                     "it must be a PRAGMA statement of its own, for the main database and without "
                     "EXPLAIN");
  }
  return RefusalOf(pragma, "it is unknown, or would change what the daemon manages");
}

}  // namespace inkwell::storage
