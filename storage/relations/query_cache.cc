#include "storage/relations/query_cache.h"

#include <absl/container/flat_hash_map.h>

#include "storage/entities/registry.h"

namespace inkwell::storage::relations {
namespace {

// Of trees and their statements, serialised. In memory they take some tens of times that.
constexpr size_t kMaxCachedBytes = 256 * kKiB;
constexpr size_t kMaxLayouts = 8;

// It starts afresh when it is full.
struct QueryCache {
  absl::flat_hash_map<std::string, std::shared_ptr<CachedQuery>> by_tree;
  size_t bytes = 0;
};

absl::StatusOr<bool> StillHold(Connection& connection, const Dependencies& dependencies) {
  for (const auto& mapping : dependencies.mappings) {
    const auto current = GetMapping(connection, mapping->name());
    if (!current.ok() || (*current)->stored() != mapping->stored()) return false;
  }
  if (!dependencies.schema_version) return true;
  ABSL_ASSIGN_OR_RETURN(const std::string version, SchemaVersion(connection));
  return version == *dependencies.schema_version;
}

}  // namespace

absl::StatusOr<std::shared_ptr<CachedQuery>> CachedQuery::Get(Connection& connection,
                                                              const v1::RelationQuery& query) {
  auto& cache = connection.Local<QueryCache>();
  std::string tree = query.SerializeAsString();
  if (const auto found = cache.by_tree.find(tree); found != cache.by_tree.end()) {
    ABSL_ASSIGN_OR_RETURN(const bool valid,
                          StillHold(connection, found->second->compiled().dependencies));
    if (valid) return found->second;
  }
  ABSL_ASSIGN_OR_RETURN(CompiledQuery compiled, CompileQuery(connection, query));
  if (cache.bytes > kMaxCachedBytes) cache = {};
  cache.bytes += tree.size();
  return cache.by_tree[std::move(tree)] = std::make_shared<CachedQuery>(std::move(compiled));
}

absl::StatusOr<std::shared_ptr<const Layout>> CachedQuery::LayoutFor(Connection& connection,
                                                                     const Variant& variant) {
  for (const auto& [known, layout] : layouts_) {
    if (known == variant) return layout;
  }
  ABSL_ASSIGN_OR_RETURN(Layout layout, Layout::Of(compiled_, variant));
  connection.Local<QueryCache>().bytes += layout.statement.definition.ByteSizeLong();
  if (layouts_.size() == kMaxLayouts) layouts_.erase(layouts_.begin());
  return layouts_.emplace_back(variant, std::make_shared<const Layout>(std::move(layout))).second;
}

}  // namespace inkwell::storage::relations
