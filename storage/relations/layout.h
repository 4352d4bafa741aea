// The one SELECT of a compiled query, and what each of its columns is for.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/relations/compiler.h"
#include "storage/sql/template_store.h"

namespace inkwell::storage::relations {

// The ways in which the statements of one query differ.
struct Variant {
  bool operator==(const Variant&) const = default;

  bool pages = false;  // With a limit: selects the sort keys, and one row more.
  bool source_rows = false;
  std::optional<std::vector<bool>> cursor_nulls;  // With a cursor: which of its values are NULL.
};

struct Layout {
  static absl::StatusOr<Layout> Of(const CompiledQuery& query, const Variant& variant);

  // The ints are indexes of columns.
  struct ResultField {
    int value = 0;
    std::optional<int> presence;
    bool optional = false;  // These two hold where the binding is present.
    bool nullable = false;
  };
  struct SourceRow {
    std::string binding;
    std::vector<int> identity;
  };
  struct Stamp {
    std::shared_ptr<const Mapping> mapping;
    int graph = 0;
    int shape = 0;
  };

  StoredTemplate statement;  // It has a contract for each column, in order.
  std::optional<int> binding_presence;
  std::vector<ResultField> fields;
  std::vector<SourceRow> source_rows;
  std::vector<Stamp> stamps;
  std::vector<int> sort_keys;
};

}  // namespace inkwell::storage::relations
