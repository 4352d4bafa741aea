#pragma once

#include <memory>
#include <string_view>

#include "client/internal/connection.h"
#include "client/stream.h"
#include "inkwell/v1/database.pb.h"
#include "inkwell/v1/relation.pb.h"

namespace inkwell::client_internal {

// DatabaseService.Query, with each response as bytes that last until the next read.
std::unique_ptr<Stream<std::string_view>> OpenQuery(std::shared_ptr<Connection> connection,
                                                    v1::QueryRequest request, CallOptions options);
// The same for RunRelationResponses, whose columns and rows are written alike.
std::unique_ptr<Stream<std::string_view>> OpenQuery(std::shared_ptr<Connection> connection,
                                                    v1::RunRelationRequest request,
                                                    CallOptions options);

}  // namespace inkwell::client_internal
