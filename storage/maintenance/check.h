#pragma once

#include "inkwell/v1/admin.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

inline constexpr ErrorKind kCheckFailed{Code::kDataLoss, "CHECK_FAILED"};

// Looks for damage, broken foreign keys and gaps in the modules' histories. Those are findings, as
// is whatever in the file keeps a part of the check from running, unless that is
// the need for another program's collation, function or module: such a part is listed as unchecked.
absl::Status CheckDatabase(Connection& connection, const v1::CheckRequest& request,
                           v1::CheckResponse& response);

// Whether a finding is about what a program has stored in a sound file, and so not about damage.
bool IsAboutBadRows(std::string_view finding);

}  // namespace inkwell::storage
