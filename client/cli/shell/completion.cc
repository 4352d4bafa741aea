#include "client/cli/shell/completion.h"

#include <absl/container/btree_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/text.h"

namespace inkwell::cli {

std::vector<std::string> Completions(std::string_view word, std::span<const std::string> names) {
  absl::btree_set<std::string> found;
  for (const std::string& name : names) {
    if (!absl::StartsWithIgnoreCase(name, word) || Printable(name) != name) continue;
    const bool is_plain =
        std::ranges::all_of(
            name,
            [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_' || c >= 0x80; }) &&
        !absl::ascii_isdigit(name[0]) &&
        sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
    found.insert(is_plain ? name : QuoteIdentifier(name));
  }
  for (int i = 0; i < sqlite3_keyword_count() && !word.empty(); ++i) {
    const char* text = nullptr;
    int size = 0;
    sqlite3_keyword_name(i, &text, &size);
    const std::string keyword(text, size);
    if (!absl::StartsWithIgnoreCase(keyword, word)) continue;
    found.insert(absl::ascii_islower(word[0]) ? absl::AsciiStrToLower(keyword) : keyword);
  }
  return {found.begin(), found.end()};
}

}  // namespace inkwell::cli
