#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell::storage {

// What the text that a DDL statement leaves in the schema refers to. SQLite does not resolve the
// names in a default, a view or a trigger until they are used, so this reads the text itself.
struct DdlReferences {
  // `sql` is one statement that has compiled.
  static DdlReferences Of(std::string_view sql);

  // And the operator REGEXP, and keywords that look like calls, such as CHECK.
  std::vector<std::string> functions;
  std::vector<std::string> collations;
  std::optional<std::string> new_index;  // Of a CREATE INDEX.
};

// Whether `sql` creates a view or trigger that seems to read a table or table function of this
// name.
bool MayStoreReadOf(std::string_view sql, std::string_view table);

}  // namespace inkwell::storage
