// Valid UTF-8 text, as .NET judges and orders its strings.
#pragma once

#include <cstddef>
#include <string_view>

namespace inkwell::storage {

// `text` without the leading, or the outer, characters for which char.IsWhiteSpace is true.
std::string_view TrimStart(std::string_view text);
std::string_view Trim(std::string_view text);

inline bool IsBlank(std::string_view text) { return TrimStart(text).empty(); }

size_t Utf16Length(std::string_view text);

// By UTF-16 code unit, which puts U+10000 and up before U+E000 to U+FFFF.
bool OrdinalLess(std::string_view a, std::string_view b);

}  // namespace inkwell::storage
