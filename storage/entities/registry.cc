#include "storage/entities/registry.h"

#include <absl/strings/match.h>

#include "base/text.h"
#include "storage/definitions/definition_store.h"
#include "storage/entities/table.h"
#include "storage/migrations/apply.h"
#include "storage/migrations/plan.h"

namespace inkwell::storage {
namespace {

const DefinitionStore<Mapping>& MappingStore() {
  static const OwnModule kModule("inkwell.entities/v1",
                                 {{"CREATE TABLE __inkwell_entities (name TEXT PRIMARY KEY, "
                                   "definition BLOB NOT NULL) STRICT"}});
  static const DefinitionStore<Mapping> kStore(kModule, "__inkwell_entities");
  return kStore;
}

void FillRevision(std::string_view graph, std::string_view shape, v1::EntityMapping& definition) {
  if (definition.graph_id().empty()) definition.set_graph_id(graph);
  if (definition.shape_id().empty()) definition.set_shape_id(shape);
}

// Takes the ids that `definition` lacks from the rows that have the id it gives, if any.
absl::Status FillRevisionFromRows(Connection& connection, std::string_view table,
                                  v1::EntityMapping& definition) {
  if (!definition.graph_id().empty() && !definition.shape_id().empty()) return absl::OkStatus();
  const v1::EntityMapping given = definition;
  ABSL_ASSIGN_OR_RETURN(
      Statement revisions,
      connection.Query(absl::StrCat("SELECT DISTINCT __cohesive_graph, __cohesive_shape FROM ",
                                    QuoteIdentifier(table),
                                    " WHERE ?1 IN ('', __cohesive_graph)"
                                    " AND ?2 IN ('', __cohesive_shape)"),
                       {given.graph_id(), given.shape_id()}));
  ABSL_ASSIGN_OR_RETURN(const bool found, revisions.Step());
  if (!found) return absl::OkStatus();
  if (!IsUtf8(revisions.bytes(0)) || !IsUtf8(revisions.bytes(1))) {
    return kBrokenContract("a row's graph or shape id is not UTF-8");
  }
  FillRevision(revisions.bytes(0), revisions.bytes(1), definition);
  ABSL_ASSIGN_OR_RETURN(const bool another, revisions.Step());
  if (!another) return absl::OkStatus();
  return kAmbiguousShape("the rows have both the shape \"", Excerpt(definition.shape_id()),
                         "\" of graph \"", Excerpt(definition.graph_id()), "\" and \"",
                         Excerpt(revisions.bytes(1)), "\" of \"", Excerpt(revisions.bytes(0)),
                         "\"; give `graph_id` and `shape_id` in the mapping");
}

absl::Status CheckTableIsFree(Connection& connection, const Mapping& mapping) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Mapping> all,
                        MappingStore().List(connection, mapping.table()));
  for (const Mapping& other : all) {
    if (other.name() != mapping.name() && absl::EqualsIgnoreCase(other.table(), mapping.table())) {
      return kMappingExists("the table \"", mapping.table(), "\" holds ", other.name());
    }
  }
  return absl::OkStatus();
}

absl::Status CreateTable(Connection& connection, const Mapping& mapping, std::string_view module) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string taken,
      connection.QueryText("SELECT name FROM pragma_table_list(?1)", {mapping.table()}));
  if (!taken.empty()) {
    return kSchemaDiffers("the table \"", mapping.table(), "\" exists, but the module ",
                          Excerpt(module),
                          " has no history; name the module that made it, or baseline that first");
  }
  Migrations plan;
  *plan.Add() = InitialMigration(mapping);
  ABSL_RETURN_IF_ERROR(ApplyMigrations(connection, module, plan).status());
  // It is no part of the migration, whose text must be that of the .NET adapter.
  return mapping.partitioned() ? connection.Run(IndexOfIds(mapping)).status() : absl::OkStatus();
}

absl::Status CheckReplacement(const Mapping& stored, const Mapping& mapping,
                              const v1::ShapeRevision& replaces) {
  v1::EntityMapping with_old_limit = mapping.definition();
  with_old_limit.set_batch_limit(stored.definition().batch_limit());
  ABSL_ASSIGN_OR_RETURN(const Mapping comparable, Mapping::From(std::move(with_old_limit)));
  if (comparable.stored() == stored.stored()) return absl::OkStatus();
  const bool is_new =
      mapping.graph_id() != stored.graph_id() || mapping.shape_id() != stored.shape_id();
  const bool names_stored =
      replaces.shape_id() == stored.shape_id() &&
      (replaces.graph_id().empty() || replaces.graph_id() == stored.graph_id());
  if (is_new && names_stored) return absl::OkStatus();
  return kMappingExists(stored.name(), " has another mapping, with the shape \"",
                        Excerpt(stored.shape_id()), "\" of graph \"", Excerpt(stored.graph_id()),
                        "\"; to change it, migrate the table, give the mapping a new `shape_id`, "
                        "and name the old one in `replaces`");
}

// The mapping's first migration in the form that the history has, or else in ours.
v1::Migration RecordedMigration(const Mapping& mapping,
                                std::span<const v1::AppliedMigration> history) {
  v1::Migration of_windows = InitialMigration(mapping, "\r\n");
  if (!history.empty() && history[0].fingerprint() == Fingerprint(of_windows)) return of_windows;
  return InitialMigration(mapping);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Mapping>> GetMapping(Connection& connection,
                                                          std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(auto mapping, MappingStore().Find(connection, name));
  if (!mapping) return kUnknownEntityType("no entity type is named \"", Excerpt(name), "\"");
  return mapping;
}

absl::Status RegisterEntity(Connection& connection, const v1::RegisterEntityRequest& request,
                            v1::RegisterEntityResponse& response) {
  // The draft is right but for the graph and shape ids that the request leaves out.
  ABSL_ASSIGN_OR_RETURN(const Mapping draft, Mapping::From(request.mapping()));
  const std::string module = request.module().empty() ? "entity/" + draft.name() : request.module();
  ABSL_RETURN_IF_ERROR(CheckModuleId(module));
  ABSL_RETURN_IF_ERROR(CheckTableIsFree(connection, draft));
  ABSL_ASSIGN_OR_RETURN(const auto stored, MappingStore().Find(connection, draft.name()));
  ABSL_ASSIGN_OR_RETURN(const auto history, ReadHistory(connection, module));
  Migrations plan;
  *plan.Add() = RecordedMigration(draft, history);

  v1::EntityMapping definition = request.mapping();
  if (stored) {
    FillRevision(stored->graph_id(), stored->shape_id(), definition);
  } else if (history.empty()) {
    ABSL_RETURN_IF_ERROR(CreateTable(connection, draft, module));
  } else {
    // After later migrations the first may be that of an earlier mapping, so only the layout tells.
    ABSL_RETURN_IF_ERROR(CheckLayout(connection, draft));
    if (history.size() == 1) {
      ABSL_RETURN_IF_ERROR(CountApplied(history, plan).status());
    }
    ABSL_RETURN_IF_ERROR(FillRevisionFromRows(connection, draft.table(), definition));
  }
  ABSL_ASSIGN_OR_RETURN(const Mapping mapping, Mapping::From(std::move(definition)));
  if (stored) {
    ABSL_RETURN_IF_ERROR(CheckReplacement(*stored, mapping, request.replaces()));
    ABSL_RETURN_IF_ERROR(CheckLayout(connection, mapping));
  }
  *response.mutable_mapping() = mapping.definition();
  response.set_initial_migration(plan[0].statements(0));
  if (stored && stored->stored() == mapping.stored()) return absl::OkStatus();
  return MappingStore().Put(connection, mapping.name(), mapping.stored());
}

absl::Status ListEntityTypes(Connection& connection, const v1::ListEntityTypesRequest& /*request*/,
                             v1::ListEntityTypesResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Mapping> all, MappingStore().List(connection));
  for (const Mapping& mapping : all) *response.add_mappings() = mapping.definition();
  return absl::OkStatus();
}

}  // namespace inkwell::storage
