#pragma once

#include <string_view>

namespace inkwell::storage {

// Whether `text`, less its outer whitespace, is a GUID in one of .NET's forms D, N, B, P and X.
bool IsGuid(std::string_view text);

}  // namespace inkwell::storage
