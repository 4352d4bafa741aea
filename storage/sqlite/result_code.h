#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "base/error.h"
#include "storage/settings.h"

namespace inkwell::storage {

// The status for one of SQLite's extended result codes. `system_error` is errno just after it.
absl::Status StatusOfResultCode(int code, std::string_view message, int system_error,
                                const Settings& settings);

// A failure with the metadata `constraint`, which names the kind that `code` stands for.
absl::Status ConstraintFailure(const ErrorKind& kind, std::string_view message, int code);

}  // namespace inkwell::storage
