#include "storage/sql/slow_log.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <spdlog/spdlog.h>

#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxLoggedSqlSize = 1000;

// Right to a few milliseconds, and only a load from memory, where a precise clock asks the
// hardware.
Duration LastTick() {
  timespec tick{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &tick);
  return std::chrono::seconds(tick.tv_sec) + std::chrono::nanoseconds(tick.tv_nsec);
}

bool StartsWithDigit(std::string_view text) {
  return !text.empty() && absl::ascii_isdigit(text[0]);
}

// A number such as 1.5e-3 is several tokens. This takes those after its first.
void SkipRestOfNumber(SqlToken last, SqlTokens& tokens) {
  while (true) {
    SqlTokens ahead = tokens;
    const SqlToken next = ahead.Next();
    const bool exponent = absl::ascii_tolower(last.text.back()) == 'e';
    if (next.kind != SqlToken::kWord && !next.Is(".") &&
        !(exponent && (next.Is("+") || next.Is("-")))) {
      return;
    }
    tokens = ahead;
    last = next;
  }
}

std::string WithoutLiterals(std::string_view sql) {
  std::string shown;
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.Next();
       token.kind != SqlToken::kEnd && shown.size() <= kMaxLoggedSqlSize; token = tokens.Next()) {
    if (token.kind == SqlToken::kSpace || token.kind == SqlToken::kComment) {
      if (!shown.ends_with(' ')) shown += ' ';
    } else if (token.kind == SqlToken::kString || token.kind == SqlToken::kUnclosed) {
      shown += '?';
    } else if (token.Is("?") && StartsWithDigit(tokens.rest())) {  // A numbered parameter.
      absl::StrAppend(&shown, "?", tokens.Next().text);
    } else if (StartsWithDigit(token.text) || (token.Is(".") && StartsWithDigit(tokens.rest()))) {
      SkipRestOfNumber(token, tokens);
      shown += '?';
    } else if (!token.Is("x") || !tokens.rest().starts_with('\'')) {  // Else a blob begins.
      shown += token.text;
    }
  }
  return Excerpt(absl::StripAsciiWhitespace(shown), kMaxLoggedSqlSize);
}

}  // namespace

SlowStatementTimer::SlowStatementTimer(const Settings& settings, std::string_view template_name,
                                       const Statement& statement)
    : threshold_(settings.slow_statement),
      template_name_(template_name),
      sql_(statement.sql()),
      running_since_(LastTick()) {}

SlowStatementTimer::~SlowStatementTimer() {
  Pause();
  if (elapsed_ < threshold_) return;
  spdlog::warn("slow statement ({} ms{}): {}", elapsed_ / std::chrono::milliseconds(1),
               failure_.ok() ? "" : absl::StrCat(", ", ToError(failure_).reason()),
               Printable(template_name_.empty() ? WithoutLiterals(sql_)
                                                : absl::StrCat("template ", template_name_)));
}

void SlowStatementTimer::Pause() {
  if (running_since_) elapsed_ += LastTick() - *running_since_;
  running_since_.reset();
}

void SlowStatementTimer::Resume() {
  if (!running_since_) running_since_ = LastTick();
}

}  // namespace inkwell::storage
