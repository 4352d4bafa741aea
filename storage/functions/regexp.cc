#include "storage/functions/regexp.h"

#include <absl/strings/str_cat.h>
#include <re2/re2.h>
#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "storage/exact/sql_values.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxPatternSize = 16 << 10;
constexpr int kPatternMemory = 2 << 20;  // For its program and the states that matching caches.

// Nothing can interrupt a match, which at worst runs each instruction for each byte.
constexpr uint64_t kMaxMatchSteps = uint64_t{1} << 30;

void DeletePattern(void* pattern) {
  std::destroy_at(static_cast<RE2*>(pattern));
  sqlite3_free(pattern);
}

using Pattern = std::unique_ptr<RE2, void (*)(void*)>;

// Null if there is no memory. The block is as large as all that RE2 may allocate by itself, so that
// this counts against --max-sql-memory; only its start is ever touched.
Pattern CompilePattern(std::string_view text) {
  auto* block = static_cast<RE2*>(sqlite3_malloc(kPatternMemory));
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kPatternMemory);
  options.set_never_capture(true);
  return {block != nullptr ? std::construct_at(block, text, options) : nullptr, DeletePattern};
}

void AnswerMatch(sqlite3_context* context, const RE2& pattern, std::string_view text) {
  if (!pattern.ok()) return FailFunction(context, pattern.error());
  if (text.size() * pattern.ProgramSize() > kMaxMatchSteps) {
    return FailFunction(
        context, absl::StrCat("the pattern is too complex for a text of ", text.size(), " bytes"));
  }
  sqlite3_result_int(context, RE2::PartialMatch(text, pattern) ? 1 : 0);
}

}  // namespace

void MatchRegexp(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  if (IsNull(arguments[0]) || IsNull(arguments[1])) return;
  const std::string_view source = TextOf(arguments[0]);
  const std::string_view text = TextOf(arguments[1]);
  if (source.data() == nullptr || text.data() == nullptr) {
    return sqlite3_result_error_nomem(context);
  }
  // SQLite keeps it while the statement runs, if the pattern is the same for all rows.
  if (const auto* kept = static_cast<const RE2*>(sqlite3_get_auxdata(context, 0))) {
    return AnswerMatch(context, *kept, text);
  }
  if (source.size() > kMaxPatternSize) {
    return FailFunction(context, absl::StrCat("a pattern has at most ", kMaxPatternSize, " bytes"));
  }
  Pattern pattern = CompilePattern(source);
  if (!pattern) return sqlite3_result_error_nomem(context);
  AnswerMatch(context, *pattern, text);
  sqlite3_set_auxdata(context, 0, pattern.release(), DeletePattern);
}

}  // namespace inkwell::storage
