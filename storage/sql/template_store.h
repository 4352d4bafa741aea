// Where command templates are kept.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>

#include "inkwell/v1/database.pb.h"
#include "storage/migrations/definition_store.h"

namespace inkwell::storage {

struct StoredTemplate {
  static absl::StatusOr<StoredTemplate> Parse(std::string_view stored);

  v1::Template definition;
};

const DefinitionStore<StoredTemplate>& TemplateStore();

// Never null: an unknown name is an error.
absl::StatusOr<std::shared_ptr<const StoredTemplate>> GetTemplate(Connection& connection,
                                                                  std::string_view name);

}  // namespace inkwell::storage
