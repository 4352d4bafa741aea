#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <CLI/CLI.hpp>
#include <sstream>

namespace inkwell::server {

// "max-wal-size" gives INKWELL_MAX_WAL_SIZE.
inline std::string VariableFor(std::string_view flag) {
  return absl::AsciiStrToUpper(absl::StrCat("INKWELL_", absl::StrReplaceAll(flag, {{"-", "_"}})));
}

// CLI11's "name = value" lines, but with names in any case and with `_` for `-`, a BOM ignored, and
// variables winning over the file.
class ConfigFile final : public CLI::ConfigTOML {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const std::string text(std::istreambuf_iterator<char>(input), {});
    if (text.contains('\0')) throw CLI::ConfigError("the config file is not UTF-8 text");
    std::istringstream lines(std::string(absl::StripPrefix(text, "\uFEFF")));
    std::vector<CLI::ConfigItem> items = CLI::ConfigTOML::from_config(lines);
    for (CLI::ConfigItem& item : items) {
      item.name = absl::StrReplaceAll(absl::AsciiStrToLower(item.name), {{"_", "-"}});
    }
    std::erase_if(items, [](const CLI::ConfigItem& item) {
      return !CLI::detail::get_environment_value(VariableFor(item.name)).empty();
    });
    return items;
  }
};

}  // namespace inkwell::server
