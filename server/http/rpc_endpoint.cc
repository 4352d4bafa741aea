#include "server/http/rpc_endpoint.h"

#include <google/protobuf/json/json.h>

#include <algorithm>

#include "base/text.h"

namespace inkwell::server::http {
namespace {

namespace protobuf_json = google::protobuf::json;

// These are parsed on the loop, so they must be small.
absl::StatusOr<std::string> RequestFromJson(const Route& route, std::string_view json) {
  if (json.size() > kSmallMessage) {
    return kRequestTooLarge("the JSON of an RPC has at most ", kSmallMessage, " bytes");
  }
  const std::unique_ptr<Message> request(route.request_prototype->New());
  const absl::Status parsed =
      protobuf_json::JsonStringToMessage(json.empty() ? "{}" : json, request.get());
  if (!parsed.ok()) return storage::kInvalidRequest(parsed.message());
  return request->SerializeAsString();
}

absl::StatusOr<std::string> ResponseAsJson(const Route& route, std::string_view bytes) {
  const std::unique_ptr<Message> response(route.response_prototype->New());
  if (!response->ParseFromString(bytes)) return storage::kInternal("the response cannot be read");
  std::string json;
  ABSL_RETURN_IF_ERROR(protobuf_json::MessageToJsonString(
      *response, &json, {.always_print_fields_with_no_presence = true}));
  return json;
}

}  // namespace

Async<> ServeRpc(Connection& connection, std::string_view name) {
  const std::span<const Route> routes = connection.loop().shared().routes.all();
  const auto route =
      std::ranges::find(routes, name, [](const Route& each) { return each.method.name; });
  if (route == routes.end() || route->descriptor->server_streaming()) {
    const absl::Status unknown = kNotServed("there is no unary RPC ", Excerpt(name));
    co_return co_await connection.Send(Response::Refusal(unknown));
  }
  const absl::StatusOr<std::string_view> json = co_await connection.ReadBody();
  absl::StatusOr<std::string> message = json.ok() ? RequestFromJson(*route, *json) : json.status();
  connection.DropBody();
  if (message.ok()) {
    LocalCall call(connection.loop(), *route, connection.credentials());
    message = co_await connection.Exchange(call, *std::move(message));
  }
  if (message.ok()) message = ResponseAsJson(*route, *message);
  Response response =
      message.ok() ? Response{.body = *std::move(message)} : Response::Refusal(message.status());
  co_await connection.Send(std::move(response));
}

}  // namespace inkwell::server::http
