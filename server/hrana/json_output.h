// The structures that Hrana's responses share. Each function appends JSON to `out`.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

#include "inkwell/v1/database.pb.h"
#include "server/hrana/sql_text.h"

namespace inkwell::server::hrana {

void AppendError(const absl::Status& status, std::string& out);
void AppendColumns(const google::protobuf::RepeatedPtrField<v1::Column>& columns, std::string& out);
void AppendRow(const v1::Row& row, std::string& out);

// The two fields that end a statement's result, without braces.
void AppendCounts(const v1::StatementResult& result, std::string& out);

void AppendDescription(const SqlText& sql, const v1::DescribeResponse& description,
                       std::string& out);

}  // namespace inkwell::server::hrana
