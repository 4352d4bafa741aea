// Checks what a query declares: its parameters and its sources.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "inkwell/v1/relation.pb.h"
#include "storage/relations/compilation.h"

namespace inkwell::storage::relations {

absl::Status DeclareParameters(Compilation& compilation, const v1::RelationQuery& query);

absl::StatusOr<Scope> DeclareSource(Compilation& compilation, const v1::Relation::Source& source,
                                    const std::string& path);

}  // namespace inkwell::storage::relations
