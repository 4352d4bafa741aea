// The refusals that entity reads and writes share.
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/entities/mapping.h"
#include "storage/errors.h"

namespace inkwell::storage {

// These two name their subject in a failure, and pass a success through.
inline absl::Status AboutField(std::string_view name, const absl::Status& status) {
  if (status.ok()) return status;
  return WithMetadata(WithContext(status, absl::StrCat("field \"", Excerpt(name), "\"")), "field",
                      Excerpt(name));
}
inline absl::Status AboutEntity(const Mapping& mapping, std::string_view id,
                                const absl::Status& status) {
  if (status.ok()) return status;
  return WithContext(status, absl::StrCat(mapping.name(), " \"", Excerpt(id), "\""));
}

inline absl::Status NoSuchField(const Mapping& mapping, std::string_view name) {
  return kInvalidRequest(mapping.name(), " has no field \"", Excerpt(name), "\"");
}

inline absl::Status CheckNotBlank(std::string_view what, std::string_view text) {
  return IsBlank(text) ? kInvalidRequest(what, " cannot be blank") : absl::OkStatus();
}

inline absl::Status StaleToken() {
  return kConcurrencyConflict("it has been written since the expected token was given");
}

// Fails unless a row with this graph and shape belongs to the mapping.
inline absl::Status CheckShape(const Mapping& mapping, std::string_view graph,
                               std::string_view shape) {
  if (graph == mapping.graph_id() && shape == mapping.shape_id()) return absl::OkStatus();
  return kShapeMismatch("its row has the shape \"", Excerpt(shape), "\" of graph \"",
                        Excerpt(graph), "\", but the mapping has \"", Excerpt(mapping.shape_id()),
                        "\" of \"", Excerpt(mapping.graph_id()),
                        "\"; a migration must convert the row");
}

}  // namespace inkwell::storage
