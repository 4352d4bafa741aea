#include "storage/portable/clock_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <utility>

#include "storage/portable/number.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {

bool IsTimeOnly(std::string_view text) {
  return Instant::ParseStored(absl::StrCat("2000-01-01T", text, "+00:00")).ok();
}

bool IsTimeSpan(std::string_view text) {
  if (text == "-00:00:00" || text.ends_with(".0000000")) return false;
  const bool negative = absl::ConsumePrefix(&text, "-");
  int64_t days = 0;
  if (const size_t point = text.find('.'); point < text.find(':')) {
    days = ParseInt64(text.substr(0, point)).value_or(0);
    if (days <= 0 || text.starts_with('0')) return false;
    text.remove_prefix(point + 1);
  }
  using Span = std::pair<int64_t, std::string_view>;
  const std::string time = absl::StrCat(text, text.contains('.') ? "" : ".0000000");
  const Span longest(10'675'199, negative ? "02:48:05.4775808" : "02:48:05.4775807");
  return IsTimeOnly(time) && Span(days, time) <= longest;
}

}  // namespace inkwell::storage
