#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "inkwell/v1/sql.pb.h"

namespace inkwell::python {

// A whole result in Arrow's layout. SQLite gives a type to each value and Arrow to each column, so
// the types are known only once all of the rows are.
struct ArrowTable {
  struct Chunk {
    std::string validity;
    std::string offsets;  // Empty for values of a fixed width.
    std::string data;
  };
  struct Column {
    std::string name;
    std::string format;
    std::vector<Chunk> chunks;
  };

  // `pages` are those of one statement, and lose their rows. It fails rather than change a value.
  static absl::StatusOr<ArrowTable> Of(const std::vector<std::shared_ptr<v1::SqlResponse>>& pages);

  std::vector<Column> columns;
  std::vector<int> chunk_rows;
};

}  // namespace inkwell::python
