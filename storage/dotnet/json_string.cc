#include "storage/dotnet/json_string.h"

#include <absl/strings/str_format.h>
#include <simdutf.h>

namespace inkwell::storage {

void AppendDefaultJsonString(std::string_view text, std::string& out) {
  constexpr std::u16string_view kShort = u"\b\t\n\f\r\\";
  constexpr std::u16string_view kUnsafeInHtml = u"\"&'+<>`";
  std::u16string units(text.size(), 0);
  units.resize(simdutf::convert_utf8_to_utf16(text.data(), text.size(), units.data()));
  out += '"';
  for (const char16_t unit : units) {
    if (const size_t found = kShort.find(unit); found != kShort.npos) {
      out += {'\\', "btnfr\\"[found]};
    } else if (unit < 0x20 || unit > 0x7E || kUnsafeInHtml.contains(unit)) {
      absl::StrAppendFormat(&out, "\\u%04X", static_cast<int>(unit));
    } else {
      out += static_cast<char>(unit);
    }
  }
  out += '"';
}

}  // namespace inkwell::storage
