#include "storage/sql/templates.h"

#include <google/protobuf/util/message_differencer.h>

#include "proto/support/text.h"
#include "storage/sql/cursor.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxTemplateNameSize = 256;

absl::Status DescribeDefinition(Connection& connection, const v1::Template& definition,
                                v1::DescribeResponse& response) {
  if (!definition.parameters().empty() || !definition.columns().empty()) {
    return kUnimplemented("contracts");
  }
  ABSL_ASSIGN_OR_RETURN(Statement statement,
                        connection.PrepareAfresh(definition.sql(), Trust::kUser));
  Binder binder(statement);
  ABSL_RETURN_IF_ERROR(binder.Capture(definition.constants()));
  for (std::string& name : binder.OpenNames()) response.add_parameter_names(std::move(name));
  DescribeColumns(statement, *response.mutable_columns());
  response.set_read_only(!statement.traits().writes);
  return absl::OkStatus();
}

bool SameDefinition(const v1::Template& a, const v1::Template& b) {
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_repeated_field_comparison(google::protobuf::util::MessageDifferencer::AS_SET);
  return differencer.Compare(a, b);
}

}  // namespace

absl::Status Describe(Connection& connection, const v1::DescribeRequest& request,
                      v1::DescribeResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const Source source, Source::Compile(connection, request.statement()));
  v1::Template definition;
  if (source.stored) {
    definition = source.stored->definition;
  } else {
    definition.set_sql(request.statement().sql());
  }
  definition.mutable_columns()->MergeFrom(request.statement().columns());
  return DescribeDefinition(connection, definition, response);
}

absl::Status RegisterTemplate(Connection& connection, const v1::RegisterTemplateRequest& request,
                              v1::RegisterTemplateResponse& response) {
  const v1::Template& definition = request.definition();
  const std::string& name = definition.name();
  if (name.empty() || name.size() > kMaxTemplateNameSize) {
    return kInvalidRequest("a template needs a name of 1 to ", kMaxTemplateNameSize, " bytes");
  }
  ABSL_ASSIGN_OR_RETURN(const auto existing, TemplateStore().Find(connection, name));
  if (existing && !SameDefinition(existing->definition, definition)) {
    return kTemplateExists("the template \"", Excerpt(name),
                           "\" has another definition; use a new name, or delete it first");
  }
  ABSL_RETURN_IF_ERROR(DescribeDefinition(connection, definition, *response.mutable_description()));
  if (existing) return absl::OkStatus();
  return TemplateStore().Put(connection, name, definition.SerializeAsString());
}

absl::Status ListTemplates(Connection& connection, const v1::ListTemplatesRequest& /*request*/,
                           v1::ListTemplatesResponse& response) {
  ABSL_ASSIGN_OR_RETURN(auto all, TemplateStore().List(connection));
  for (StoredTemplate& stored : all) *response.add_templates() = std::move(stored.definition);
  return absl::OkStatus();
}

absl::Status DeleteTemplate(Connection& connection, const v1::DeleteTemplateRequest& request,
                            v1::DeleteTemplateResponse& /*response*/) {
  ABSL_RETURN_IF_ERROR(GetTemplate(connection, request.name()).status());
  return TemplateStore().Erase(connection, request.name());
}

}  // namespace inkwell::storage
