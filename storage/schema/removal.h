#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

// A name that a statement takes out of the schema. All three parts are in lower case.
struct Removal {
  bool drops_table() const { return type == "table" && !renamed_to; }

  std::string type;  // As in sqlite_schema.
  std::string name;
  std::optional<std::string> renamed_to;
};

// For a DROP, or an ALTER TABLE ... RENAME TO. It reads the text, so the object need not exist yet.
std::optional<Removal> RemovalBy(std::string_view sql);

}  // namespace inkwell::storage
