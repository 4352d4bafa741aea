#include "tests/faults/ledger.h"

#include <absl/strings/str_cat.h>

#include "storage/errors.h"

namespace inkwell::test {
namespace {

absl::Status Breach(const auto&... parts) { return absl::InternalError(absl::StrCat(parts...)); }

}  // namespace

bool Outcome::AsPlanned() const {
  return request->doomed ? storage::kConstraintViolation.Is(status) : status.ok();
}

absl::Status Audit(const Marks& found, const Ledger& ledger, Promise promise, size_t moment) {
  Marks unexplained = found;
  const std::string* missing = nullptr;
  for (const auto& [request, sent_at, answered_at, status] : ledger) {
    const std::string& witness = request->witness;
    if (witness.empty()) continue;
    if (!found.contains(witness)) {
      if (!status.ok()) continue;
      if (promise == Promise::kAcknowledged && answered_at <= moment) {
        return Breach(witness, " was acknowledged, and is lost");
      }
      missing = &witness;
      continue;
    }
    if (sent_at >= moment) return Breach(witness, " is there before it was sent");
    if (request->doomed || (!status.ok() && !kOutcomeUnknown.Is(status))) {
      return Breach(witness, " is there, but its answer was ", status.ToString());
    }
    if (missing != nullptr) return Breach(witness, " is there without the earlier ", *missing);
    for (const auto& [name, amount] : request->marks) unexplained[name] -= amount;
  }
  for (const auto& [name, amount] : unexplained) {
    if (amount != 0) return Breach("a request is not whole: ", name, " is off by ", amount);
  }
  return absl::OkStatus();
}

}  // namespace inkwell::test
