// Other tools keep the statements that undo a migration in the migration's own file, after a
// comment such as "-- +goose Down". Those statements feed the fingerprint, and never run.
#pragma once

#include <absl/status/status.h>

#include <vector>

#include "inkwell/v1/schema.pb.h"

namespace inkwell::storage {

struct UndoPart {
  static UndoPart Of(const v1::Migration& migration);

  std::vector<bool> holds;  // By statement.

  // Not OK if the comments leave open whether the statement `doubtful` belongs to it. Such a
  // migration must not run, but a history that has it already is valid.
  absl::Status doubt;
  int doubtful = 0;
};

}  // namespace inkwell::storage
