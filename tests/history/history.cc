#include "tests/history/history.h"

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

namespace inkwell::test {
namespace {

using Cells = std::array<int64_t, kCells>;

// A place in the serial order: 2v for the write that made version v, and 2v + 1 for whatever saw
// that version and left no trace.
using Places = std::vector<int64_t>;
constexpr int64_t kNowhere = -1;

bool IsWrite(int64_t place) { return place != kNowhere && place % 2 == 0; }

template <typename... Parts>
absl::Status Violation(int64_t id, const Parts&... parts) {
  return absl::InternalError(absl::StrCat("operation ", id, " ", parts...));
}

absl::StatusOr<Places> PlaceAll(std::span<const Operation> operations,
                                std::span<const int64_t> log) {
  Places places(operations.size(), kNowhere);
  int64_t version = 0;
  for (const int64_t id : log) {
    if (id < 0 || id >= std::ssize(operations)) return Violation(id, "was never sent");
    const Operation& write = operations[id];
    if (places[id] != kNowhere) return Violation(id, "was applied twice");
    if (write.fate == Fate::kRefused || write.fate == Fate::kRead) {
      return Violation(id, "was applied, but its caller was told that it changed nothing");
    }
    if (write.version.value_or(version) != version) {
      return Violation(id, "saw version ", *write.version, " but was applied to ", version);
    }
    places[id] = 2 * ++version;
  }
  for (int64_t id = 0; id < std::ssize(operations); ++id) {
    const Operation& operation = operations[id];
    if (places[id] != kNowhere) continue;
    if (operation.fate == Fate::kCommitted) return Violation(id, "was acknowledged and is lost");
    if (!operation.version) continue;
    if (*operation.version < 0 || *operation.version > version) {
      return Violation(id, "saw version ", *operation.version, ", which was never committed");
    }
    places[id] = 2 * *operation.version + 1;
  }
  return places;
}

// The sequential model.
absl::Status Replay(int64_t id, const Operation& operation, Cells& cells) {
  for (const Step& step : operation.steps) {
    int64_t value = cells[step.cell];
    if (step.addend != 0)
      value = (value * kMultiplier + cells[step.source] + step.addend) % kModulus;
    if (step.returned.value_or(value) != value) {
      return Violation(id, "got ", *step.returned, " from cell ", step.cell,
                       ", where the model has ", value);
    }
    if (!step.undone) cells[step.cell] = value;
  }
  return absl::OkStatus();
}

absl::Status CheckValues(std::span<const Operation> operations, std::span<const int64_t> log,
                         const Places& places) {
  std::vector<Cells> versions(1);
  for (const int64_t id : log) {
    versions.push_back(versions.back());
    ABSL_RETURN_IF_ERROR(Replay(id, operations[id], versions.back()));
  }
  for (int64_t id = 0; id < std::ssize(operations); ++id) {
    if (places[id] == kNowhere || IsWrite(places[id])) continue;
    Cells scratch = versions[places[id] / 2];
    ABSL_RETURN_IF_ERROR(Replay(id, operations[id], scratch));
  }
  return absl::OkStatus();
}

absl::Status CheckRealTime(std::span<const Operation> operations, const Places& places) {
  int64_t last_tick = 0;
  for (const Operation& operation : operations) last_tick = std::max(last_tick, operation.ended);
  std::vector<int64_t> ids_by_tick(last_tick + 1, kNowhere);
  for (int64_t id = 0; id < std::ssize(operations); ++id) {
    if (places[id] == kNowhere) continue;
    ids_by_tick[operations[id].began] = id;
    if (operations[id].fate != Fate::kUnknown) ids_by_tick[operations[id].ended] = id;
  }
  int64_t latest = kNowhere;  // Of those that have ended, the last in the serial order.
  for (int64_t tick = 0; tick <= last_tick; ++tick) {
    const int64_t id = ids_by_tick[tick];
    if (id == kNowhere) continue;
    const bool behind = latest != kNowhere && places[id] < places[latest];
    if (tick == operations[id].began && behind) {
      return Violation(id, "(version ", places[id] / 2, ") began after operation ", latest,
                       " (version ", places[latest] / 2, ") ended, but is ordered before it");
    }
    if (tick == operations[id].ended && !behind) latest = id;
  }
  return absl::OkStatus();
}

absl::Status CheckStreamOrder(std::span<const Operation> operations, std::span<const int64_t> log,
                              const Places& places) {
  for (const int64_t id : log) {
    std::optional<int64_t> earlier = operations[id].sent_after;
    while (earlier && !IsWrite(places[*earlier])) earlier = operations[*earlier].sent_after;
    if (earlier && places[*earlier] > places[id]) {
      return Violation(id, "overtook operation ", *earlier, " of its stream");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckHistory(std::span<const Operation> operations, std::span<const int64_t> log) {
  ABSL_ASSIGN_OR_RETURN(const Places places, PlaceAll(operations, log));
  ABSL_RETURN_IF_ERROR(CheckValues(operations, log, places));
  ABSL_RETURN_IF_ERROR(CheckRealTime(operations, places));
  return CheckStreamOrder(operations, log, places);
}

}  // namespace inkwell::test
