// JSON strings exactly as System.Text.Json writes them. Stored bytes and hashes depend on this.
#pragma once

#include <string>
#include <string_view>

namespace inkwell::storage {

// Appends the valid UTF-8 `text` in quotes, escaped as by the default encoder.
void AppendDefaultJsonString(std::string_view text, std::string& out);

// The same for the relaxed encoder, which leaves HTML's characters and most of the BMP as they are.
void AppendRelaxedJsonString(std::string_view text, std::string& out);

}  // namespace inkwell::storage
