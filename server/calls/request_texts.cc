#include "server/calls/request_texts.h"

#include <absl/strings/str_cat.h>

#include <string>
#include <string_view>

#include "base/text.h"
#include "inkwell/v1/database.pb.h"
#include "inkwell/v1/entity.pb.h"
#include "inkwell/v1/schema.pb.h"

namespace inkwell::server {
namespace {

constexpr size_t kMaxDescribedStatements = 20;

class TextCollector {
 public:
  // Adds `message` if it is one of the `Requests`.
  template <typename... Requests>
  void AddAnyOf(const google::protobuf::Message& message) {
    (void)(AddIf(google::protobuf::DynamicCastMessage<Requests>(&message)) || ...);
  }

  std::vector<storage::StatementText> texts;

 private:
  template <typename Request>
  bool AddIf(const Request* request) {
    if (request == nullptr) return false;
    if constexpr (requires { request->statements(); }) {
      for (const v1::Statement& statement : request->statements()) {
        if (room_ == 0 || texts.size() == kMaxDescribedStatements) {
          texts.push_back({.text = "...", .is_sql = false});
          break;
        }
        AddStatement(statement);
      }
    } else if constexpr (requires { request->statement(); }) {
      AddStatement(request->statement());
    } else if constexpr (requires { request->entity_name(); }) {
      AddName("entity", request->entity_name());
    } else {
      AddName("module", request->module());
    }
    return true;
  }

  void AddStatement(const v1::Statement& statement) {
    switch (statement.source_case()) {
      case v1::Statement::kTemplateName:
        return AddName("template", statement.template_name());
      case v1::Statement::kGetEntity:
        return AddName("entity", statement.get_entity().entity_name());
      case v1::Statement::kUpsertEntities:
        return AddName("entity", statement.upsert_entities().entity_name());
      case v1::Statement::kDeleteEntity:
        return AddName("entity", statement.delete_entity().entity_name());
      case v1::Statement::kListEntities:
        return AddName("entity", statement.list_entities().entity_name());
      default:
        texts.push_back({.text = statement.sql().substr(0, room_)});
        room_ -= texts.back().text.size();
    }
  }

  void AddName(std::string_view kind, std::string_view name) {
    texts.push_back({.text = absl::StrCat(kind, " ", Excerpt(name)), .is_sql = false});
  }

  size_t room_ = storage::kDescribedSqlSize;
};

}  // namespace

std::vector<storage::StatementText> TextsOf(const google::protobuf::Message& request) {
  TextCollector collector;
  collector
      .AddAnyOf<v1::TransactRequest, v1::QueryRequest, v1::ExecuteRequest, v1::DescribeRequest,
                v1::GetEntityRequest, v1::UpsertEntitiesRequest, v1::DeleteEntityRequest,
                v1::ListEntitiesRequest, v1::ApplyMigrationsRequest, v1::BaselineMigrationsRequest>(
          request);
  return std::move(collector.texts);
}

}  // namespace inkwell::server
