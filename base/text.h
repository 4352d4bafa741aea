#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace inkwell {

bool IsUtf8(std::string_view text);

// Whether `text` has only the characters from the space to the tilde.
inline bool IsPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

// At most `max_bytes` of `text`, then "..." if it was cut, with U+FFFD for each malformed byte.
std::string Excerpt(std::string_view text, size_t max_bytes = 120);

// `text` for one line of a terminal or a log: control characters, bidirectional overrides and
// malformed bytes become visible escapes.
std::string Printable(std::string_view text);

// `name` as one SQL identifier, whatever it holds. SQLite refuses SQL text with a NUL in it.
std::string QuoteIdentifier(std::string_view name);

}  // namespace inkwell
