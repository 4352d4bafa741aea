#include "storage/sql/template_store.h"

#include "base/text.h"
#include "storage/sql/contracts.h"

namespace inkwell::storage {

absl::StatusOr<StoredTemplate> StoredTemplate::Parse(std::string_view stored) {
  v1::Template definition;
  if (!definition.ParseFromString(stored)) return kCorrupt("a stored template is damaged");
  return From(std::move(definition));
}

absl::StatusOr<StoredTemplate> StoredTemplate::From(v1::Template definition) {
  ABSL_ASSIGN_OR_RETURN(auto parameters, MakeCodecs("parameter", definition.parameters()));
  ABSL_ASSIGN_OR_RETURN(auto columns, MakeCodecs("column", definition.columns()));
  return StoredTemplate{std::move(definition), std::move(parameters), std::move(columns)};
}

const DefinitionStore<StoredTemplate>& TemplateStore() {
  static const OwnModule kModule("inkwell.templates/v1",
                                 {{"CREATE TABLE __inkwell_templates (name TEXT PRIMARY KEY, "
                                   "definition BLOB NOT NULL) STRICT"}});
  static const DefinitionStore<StoredTemplate> kStore(kModule, "__inkwell_templates");
  return kStore;
}

absl::StatusOr<std::shared_ptr<const StoredTemplate>> GetTemplate(Connection& connection,
                                                                  std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(auto stored, TemplateStore().Find(connection, name));
  if (!stored) return kUnknownTemplate("no template is named \"", Excerpt(name), "\"");
  return stored;
}

}  // namespace inkwell::storage
