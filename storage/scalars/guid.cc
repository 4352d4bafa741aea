#include "storage/scalars/guid.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "storage/dotnet/strings.h"

namespace inkwell::storage {

bool IsGuid(std::string_view text) {
  static constexpr std::string_view kForms[] = {
      "########-####-####-####-############",
      "################################",
      "{########-####-####-####-############}",
      "(########-####-####-####-############)",
      "{0x########,0x####,0x####,{0x##,0x##,0x##,0x##,0x##,0x##,0x##,0x##}}",
  };
  return std::ranges::any_of(kForms, [guid = Trim(text)](std::string_view form) {
    return std::ranges::equal(guid, form, [](char c, char wanted) {
      return wanted == '#' ? absl::ascii_isxdigit(c) : absl::ascii_tolower(c) == wanted;
    });
  });
}

}  // namespace inkwell::storage
