#pragma once

#include <absl/container/btree_map.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/relations/refusal.h"
#include "storage/relations/scope.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage::relations {

// What a compiled query has read from the file. It holds for as long as this does.
struct Dependencies {
  std::vector<std::shared_ptr<const Mapping>> mappings;
  std::optional<std::string> schema_version;
};

inline absl::StatusOr<std::string> SchemaVersion(Connection& connection) {
  return connection.QueryText("PRAGMA schema_version");
}

// The state that the nodes of one query share while it is compiled.
struct Compilation {
  struct Parameter {
    Term term;
    bool used = false;
  };

  // Counts a node, and refuses one too many or too deep.
  absl::Status Visit(std::string_view path, int depth) {
    if (++nodes > kMaxNodes) return kOverLimit(path, "a query has at most ", kMaxNodes, " nodes");
    if (depth > kMaxDepth) return kOverLimit(path, "nodes nest at most ", kMaxDepth, " deep");
    return absl::OkStatus();
  }

  // For fields and joins.
  int NewId() { return ++last_id; }
  std::string NewAlias() { return absl::StrCat("t", ++aliases); }

  Connection& connection;
  absl::btree_map<std::string, Parameter> parameters;
  Dependencies dependencies;
  int nodes = 0;
  int sources = 0;
  int aliases = 0;
  int last_id = 0;
};

}  // namespace inkwell::storage::relations
