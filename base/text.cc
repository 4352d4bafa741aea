#include "base/text.h"

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <simdutf.h>
#include <utf8_validity.h>

namespace inkwell {
namespace {

// Splits `text` into well-formed runs and the single bytes between them.
void SplitUtf8(std::string_view text, absl::FunctionRef<void(std::string_view)> well_formed,
               absl::FunctionRef<void(unsigned char)> malformed) {
  while (!text.empty()) {
    const size_t valid = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
    well_formed(text.substr(0, valid));
    if (valid == text.size()) return;
    malformed(text[valid]);
    text.remove_prefix(valid + 1);
  }
}

bool ActsOnTerminal(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

void AppendPrintable(std::string_view run, std::string& out) {
  std::u32string characters(run.size(), 0);
  characters.resize(
      simdutf::convert_valid_utf8_to_utf32(run.data(), run.size(), characters.data()));
  for (const char32_t c : characters) {
    const size_t length = c < 0x80 ? 1 : simdutf::utf8_length_from_utf32(&c, 1);
    if (!ActsOnTerminal(c)) {
      out += run.substr(0, length);
    } else if (c == '\n' || c == '\r' || c == '\t') {
      out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else {
      absl::StrAppendFormat(&out, "\\u%04x", static_cast<uint32_t>(c));
    }
    run.remove_prefix(length);
  }
}

}  // namespace

bool IsUtf8(std::string_view text) {
  constexpr size_t kSimdBlock =
      64;  // simdutf pads a shorter text, which takes longer than it saves.
  return text.size() < kSimdBlock ? utf8_range::IsStructurallyValid(text)
                                  : simdutf::validate_utf8(text.data(), text.size());
}

std::string Excerpt(std::string_view text, size_t max_bytes) {
  const bool cut = text.size() > max_bytes;
  if (cut) text = text.substr(0, simdutf::trim_partial_utf8(text.data(), max_bytes));
  std::string out;
  SplitUtf8(
      text, [&](std::string_view run) { out += run; }, [&](unsigned char) { out += "\uFFFD"; });
  return cut ? out + "..." : out;
}

std::string Printable(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string out;
  SplitUtf8(
      text, [&](std::string_view run) { AppendPrintable(run, out); },
      [&](unsigned char byte) { absl::StrAppendFormat(&out, "\\x%02x", byte); });
  return out;
}

std::string QuoteIdentifier(std::string_view name) {
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

}  // namespace inkwell
