#include "client/python/native/rpc.h"

#include <absl/container/node_hash_map.h>

#include <string>

#include "client/python/native/messages.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::python {
namespace {

struct Route {
  std::string path;
  int pipeline_field = 0;
  const google::protobuf::Message* request;
  const google::protobuf::Message* response;
  client_internal::Effect (*effect_of)(const google::protobuf::Message&);
};
using Routes = absl::node_hash_map<std::string, Route>;

// Each file of the API has one service, and each method is named as its request is.
template <typename Request>
Routes::value_type RouteOf() {
  const google::protobuf::Descriptor& type = *Request::descriptor();
  const std::string name(absl::StripSuffix(type.name(), "Request"));
  const google::protobuf::FileDescriptor* const file =
      name == "Execute" ? v1::QueryRequest::descriptor()->file() : type.file();
  const google::protobuf::MethodDescriptor& method = *file->service(0)->FindMethodByName(name);
  Route route{
      .path = absl::StrCat("/", method.service()->full_name(), "/", name),
      .request = &Request::default_instance(),
      .response =
          google::protobuf::MessageFactory::generated_factory()->GetPrototype(method.output_type()),
      .effect_of = [](const google::protobuf::Message& request) {
        return client_internal::EffectOf(google::protobuf::DownCastMessage<Request>(request));
      }};
  for (int i = 0; i < v1::Call::descriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor& field = *v1::Call::descriptor()->field(i);
    if (field.message_type() == &type) route.pipeline_field = field.number();
  }
  return {name, route};
}

template <typename... Requests>
const Routes& RoutesOf() {
  static const auto* const routes = new Routes{RouteOf<Requests>()...};
  return *routes;
}

const Route& FindRoute(std::string_view name) {
  return RoutesOf<v1::ExecuteRequest, v1::RegisterTemplateRequest, v1::ListTemplatesRequest,
                  v1::DeleteTemplateRequest, v1::ApplyMigrationsRequest, v1::CommitRequest,
                  v1::ReconcileRequest, v1::GetItemRequest, v1::RegisterEntityRequest,
                  v1::GetEntityRequest, v1::UpsertEntitiesRequest, v1::DeleteEntityRequest,
                  v1::ListEntitiesRequest, v1::CommitTransitionRequest, v1::FindTransitionRequest,
                  v1::FindCreationRequest, v1::CompileRelationRequest, v1::AcknowledgeRequest>()
      .at(name);
}

}  // namespace

void Rpc::Start(std::string_view name, nb::handle fields, bool unlimited) {
  const Route& route = FindRoute(name);
  const std::unique_ptr<google::protobuf::Message> request(route.request->New());
  SetMessage(fields, *request);
  response_.reset(route.response->New());
  Slot::Start({route.path.c_str(), route.pipeline_field}, *request, route.effect_of(*request),
              unlimited ? CallOptions{absl::InfiniteDuration()} : CallOptions{});
}

nb::object Rpc::Finish() {
  std::optional<nb::python_error> signal;
  const absl::Status status = Slot::Finish(*response_, signal);
  if (signal) throw *std::move(signal);
  if (!status.ok()) Raise(status);
  return FieldsOf(*response_);
}

}  // namespace inkwell::python
