// Where command templates are kept.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>
#include <vector>

#include "inkwell/v1/database.pb.h"
#include "storage/definitions/definition_store.h"
#include "storage/scalars/codec.h"

namespace inkwell::storage {

struct StoredTemplate {
  static absl::StatusOr<StoredTemplate> Parse(std::string_view stored);
  // Fails if a contract is invalid.
  static absl::StatusOr<StoredTemplate> From(v1::Template definition);

  v1::Template definition;
  std::vector<Codec> parameters;
  std::vector<Codec> columns;
};

const DefinitionStore<StoredTemplate>& TemplateStore();

// Never null: an unknown name is an error.
absl::StatusOr<std::shared_ptr<const StoredTemplate>> GetTemplate(Connection& connection,
                                                                  std::string_view name);

}  // namespace inkwell::storage
