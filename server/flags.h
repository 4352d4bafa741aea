#pragma once

#include <expected>
#include <string>
#include <vector>

#include "storage/settings.h"

namespace inkwell::server {

struct Flags {
  std::string database;
  std::vector<std::string> listen;
  std::string log_level = "info";
  storage::Settings settings;
};

// Reads the command line and the INKWELL_* variables. If there is nothing to serve, because of
// --help or a mistake, it has said so and gives the exit code.
std::expected<Flags, int> ParseFlags(int argc, char** argv);

}  // namespace inkwell::server
