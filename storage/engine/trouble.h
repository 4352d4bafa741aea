#pragma once

#include <absl/status/status.h>

namespace inkwell::storage {

// Tells the operator of a failure that no caller can mend: damage, a full disk or a failing one.
// Each kind is logged once, and again only after it has stayed away for ten minutes. Thread-safe.
void LogIfTroubling(const absl::Status& status);
inline void LogIfTrouble(const absl::Status& status) {
  if (!status.ok()) LogIfTroubling(status);
}

}  // namespace inkwell::storage
