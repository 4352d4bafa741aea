// The operations on command templates, and Describe. Each works in the open transaction.
#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/database.pb.h"
#include "inkwell/v1/schema.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

absl::Status Describe(Connection& connection, const v1::DescribeRequest& request,
                      v1::DescribeResponse& response);

absl::Status RegisterTemplate(Connection& connection, const v1::RegisterTemplateRequest& request,
                              v1::RegisterTemplateResponse& response);

absl::Status ListTemplates(Connection& connection, const v1::ListTemplatesRequest& request,
                           v1::ListTemplatesResponse& response);

absl::Status DeleteTemplate(Connection& connection, const v1::DeleteTemplateRequest& request,
                            v1::DeleteTemplateResponse& response);

// Adds the stored templates that no longer compile or fit their contracts, in order of name.
absl::Status FindBrokenTemplates(Connection& connection,
                                 google::protobuf::RepeatedPtrField<v1::BrokenTemplate>& broken);

}  // namespace inkwell::storage
