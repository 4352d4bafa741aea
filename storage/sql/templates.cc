#include "storage/sql/templates.h"

#include <google/protobuf/util/message_differencer.h>

#include "base/text.h"
#include "storage/sql/contracts.h"
#include "storage/sql/cursor.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxTemplateNameSize = 256;

absl::Status DescribeDefinition(Connection& connection, const StoredTemplate& stored,
                                std::span<const Codec> more_columns,
                                v1::DescribeResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement statement,
                        connection.PrepareAfresh(stored.definition.sql(), Trust::kUser));
  ABSL_RETURN_IF_ERROR(statement.CheckEntityTokens());
  Binder binder(statement);
  ABSL_RETURN_IF_ERROR(binder.Capture(stored));
  ABSL_ASSIGN_OR_RETURN(const auto codecs, MatchColumns(statement, stored.columns, more_columns));
  for (std::string& name : binder.OpenNames()) response.add_parameter_names(std::move(name));
  DescribeColumns(statement, codecs, *response.mutable_columns());
  response.set_read_only(!statement.traits().writes);
  return absl::OkStatus();
}

// As opposed to a failure of the call or the file, such as a deadline.
bool IsTemplatesFault(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || kForbiddenSql.Is(status) || kSqlTooLarge.Is(status) ||
         kValueTooLarge.Is(status);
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
  ABSL_ASSIGN_OR_RETURN(const auto columns, MakeCodecs("column", request.statement().columns()));
  if (source.stored) return DescribeDefinition(connection, *source.stored, columns, response);
  StoredTemplate plain;
  plain.definition.set_sql(request.statement().sql());
  return DescribeDefinition(connection, plain, columns, response);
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
  ABSL_ASSIGN_OR_RETURN(const StoredTemplate stored, StoredTemplate::From(definition));
  ABSL_RETURN_IF_ERROR(DescribeDefinition(connection, stored, {}, *response.mutable_description()));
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

absl::Status FindBrokenTemplates(Connection& connection,
                                 google::protobuf::RepeatedPtrField<v1::BrokenTemplate>& broken) {
  ABSL_ASSIGN_OR_RETURN(const auto all, TemplateStore().List(connection));
  for (const StoredTemplate& stored : all) {
    ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
    v1::DescribeResponse unused;
    absl::Status status = DescribeDefinition(connection, stored, {}, unused);
    if (status.ok()) continue;
    if (!IsTemplatesFault(status)) return status;
    v1::BrokenTemplate& entry = *broken.Add();
    entry.set_name(stored.definition.name());
    entry.set_message(ToError(status).message());
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage
