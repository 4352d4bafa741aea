#include "storage/exactness/functions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

namespace inkwell::storage::exactness {
namespace {

using Result = FunctionTraits::Result;

constexpr std::pair<std::string_view, FunctionTraits> kFunctionTraits[] = {
    {"sum", {.result = Result::kAsArithmetic, .computes = true, .exact_twin = "decimal_sum(x)"}},
    {"total", {.result = Result::kReal, .computes = true, .exact_twin = "decimal_sum(x)"}},
    {"avg", {.result = Result::kReal, .computes = true, .exact_twin = "decimal_avg(x, digits)"}},
    {"abs", {.result = Result::kAsArithmetic, .computes = true, .exact_twin = "decimal_abs(x)"}},
    {"round",
     {.result = Result::kReal, .computes = true, .exact_twin = "decimal_round(x, digits)"}},
    {"ceil ceiling floor trunc",
     {.result = Result::kAsArithmetic,
      .computes = true,
      .exact_twin = "decimal_round(x, 0, mode)"}},
    {"mod pow power sqrt exp ln log log2 log10 degrees radians sin cos tan asin acos atan atan2 "
     "sinh cosh tanh asinh acosh atanh median percentile percentile_cont percentile_disc",
     {.result = Result::kReal, .computes = true}},
    {"max min", {.result = Result::kAnyArgument, .compares = true}},
    {"nullif", {.result = Result::kFirstArgument, .compares = true}},
    {"first_value last_value nth_value", {.result = Result::kFirstArgument}},
    {"printf format",
     {.result = Result::kText, .formats = true, .exact_twin = "decimal_round(x, digits)"}},
    {"date time datetime strftime substr substring trim ltrim rtrim replace lower upper concat "
     "concat_ws group_concat string_agg hex quote char typeof uuid",
     {.result = Result::kText}},
    {"count length octet_length instr unicode sign random row_number rank dense_rank ntile "
     "unixepoch changes last_insert_rowid decimal_cmp exact_decimal_cmp instant_ticks",
     {.result = Result::kInteger}},
    {"julianday pi percent_rank cume_dist stddev exact_stddev", {.result = Result::kReal}},
};

}  // namespace

FunctionTraits FunctionTraits::Of(std::string_view name) {
  static const auto& all = *new auto([] {
    absl::flat_hash_map<std::string_view, FunctionTraits> by_name;
    for (const auto& [names, traits] : kFunctionTraits) {
      for (const std::string_view each : absl::StrSplit(names, ' ')) by_name[each] = traits;
    }
    return by_name;
  }());
  const auto found = all.find(name);
  return found == all.end() ? FunctionTraits() : found->second;
}

std::vector<bool> NumbersInFormat(std::string_view format) {
  std::vector<bool> numbers;
  for (size_t at = format.find('%'); at != format.npos; at = format.find('%', at + 1)) {
    const size_t type = format.find_first_not_of("-+ #!,.*l0123456789", at + 1);
    if (type == format.npos) break;
    for (; at < type; ++at) {
      if (format[at] == '*') numbers.push_back(true);
    }
    if (format[type] != '%') numbers.push_back(!std::string_view("szcqQw").contains(format[type]));
  }
  return numbers;
}

}  // namespace inkwell::storage::exactness
