#include "storage/dotnet/strings.h"

#include <absl/strings/ascii.h>
#include <simdutf.h>

#include <algorithm>

namespace inkwell::storage {
namespace {

constexpr std::string_view kWideWhitespace[] = {"\u0085", "\u00A0", "\u1680", "\u2000", "\u2001",
                                                "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
                                                "\u2007", "\u2008", "\u2009", "\u200A", "\u2028",
                                                "\u2029", "\u202F", "\u205F", "\u3000"};

// The bytes of the whitespace character at one end of `text`; 0 if there is none.
size_t WhitespaceAt(std::string_view text, bool start) {
  if (text.empty()) return 0;
  const unsigned char edge = start ? text.front() : text.back();
  if (absl::ascii_isascii(edge)) return absl::ascii_isspace(edge) ? 1 : 0;
  for (const std::string_view space : kWideWhitespace) {
    if (start ? text.starts_with(space) : text.ends_with(space)) return space.size();
  }
  return 0;
}

}  // namespace

std::string_view TrimStart(std::string_view text) {
  while (const size_t size = WhitespaceAt(text, /*start=*/true)) text.remove_prefix(size);
  return text;
}

std::string_view Trim(std::string_view text) {
  while (const size_t size = WhitespaceAt(text, /*start=*/false)) text.remove_suffix(size);
  return TrimStart(text);
}

size_t Utf16Length(std::string_view text) {
  return simdutf::utf16_length_from_utf8(text.data(), text.size());
}

bool OrdinalLess(std::string_view a, std::string_view b) {
  // EE and EF occur only as the first bytes of U+E000 to U+FFFF, so moving them last is enough.
  const auto rank = [](unsigned char byte) {
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

}  // namespace inkwell::storage
