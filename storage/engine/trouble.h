#pragma once

#include <absl/status/status.h>

namespace inkwell::storage {

// Tells the operator of a failure that no caller can mend: damage, a full disk or a failing one.
// Each kind is logged once, and again only after it has stayed away for ten minutes. Thread-safe.
void LogIfTrouble(const absl::Status& status);

}  // namespace inkwell::storage
