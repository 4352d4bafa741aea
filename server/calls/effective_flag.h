#pragma once

#include <string>

namespace inkwell::server {

// A flag, as it was given or as its default.
struct EffectiveFlag {
  std::string name;
  std::string value;
  bool is_default;
};

}  // namespace inkwell::server
