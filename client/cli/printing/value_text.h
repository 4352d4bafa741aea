#pragma once

#include <string>

#include "inkwell/v1/value.pb.h"

namespace inkwell::cli {

// `value` for people, not yet made safe for a terminal. A number reads back exactly.
std::string ValueText(const v1::Value& value);

}  // namespace inkwell::cli
