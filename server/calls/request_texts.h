#pragma once

#include <google/protobuf/message.h>

#include <vector>

#include "storage/engine/job.h"

namespace inkwell::server {

// What operators are shown of a request: the start of its SQL, or the names of its templates,
// entity types or module. Empty for a request that has none of those.
std::vector<storage::StatementText> TextsOf(const google::protobuf::Message& request);

}  // namespace inkwell::server
