#include "server/http/site.h"

#include <absl/strings/match.h>

#include "base/text.h"
#include "server/console/console.h"
#include "server/http/hrana_endpoint.h"
#include "server/http/rpc_endpoint.h"

namespace inkwell::server::http {
namespace {

using Verb = boost::beast::http::verb;
using Form = hrana::Body::Form;

constexpr ErrorKind kForbiddenOrigin{absl::StatusCode::kPermissionDenied, "FORBIDDEN_ORIGIN"};
constexpr std::string_view kRpcPath = "/rpc/";

std::optional<Form> HranaFormAt(std::string_view path) {
  if (path == "/v2/pipeline" || path == "/v3/pipeline") return Form::kPipeline;
  if (path == "/v3/cursor") return Form::kCursor;
  return std::nullopt;
}

// Behind a proxy that changes the host, only the browser knows.
bool IsFromOwnPage(const Head& head) {
  return head.fetch_site == "same-origin" ||
         (head.fetch_site.empty() && head.origin->ends_with("://" + head.host));
}

Response Health(const Loop& loop) {
  if (loop.engine().halted() || loop.draining()) {
    return {Code::service_unavailable, R"({"status":"NOT_SERVING"})"};
  }
  return {Code::ok, R"({"status":"SERVING"})"};
}

absl::Status NothingAt(const Head& head) {
  const std::string_view path = head.path;
  if (head.wants_websocket) {
    return kNotServed("Hrana over WebSocket is not served; use a URL with http: or https:");
  }
  if (path.starts_with("/v3-protobuf")) return kNotServed("Hrana is served only in JSON");
  if (path == "/info" || path.starts_with("/sync/") || path.starts_with("/export/") ||
      path.starts_with("/wal_log.") || path.starts_with("/proxy.")) {
    return kNotServed("libSQL's replication is not served, so embedded replicas cannot sync");
  }
  if (path.starts_with("/v1")) return kNotServed("only versions 2 and 3 of Hrana are served");
  return kNotServed("there is nothing at ", Excerpt(path));
}

// All that needs no token.
Response AnswerAnyone(const Connection& connection) {
  const Head& head = connection.head();
  if (head.method == Verb::options) {
    return {.headers =
                "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                "Access-Control-Max-Age: 600\r\n"};
  }
  if (HranaFormAt(head.path) || head.path.starts_with(kRpcPath)) {
    Response refusal = Response::Refusal(storage::kInvalidRequest("this path takes only POST"),
                                         Code::method_not_allowed);
    refusal.headers = "Allow: POST\r\n";
    return refusal;
  }
  if ((head.method == Verb::get || head.method == Verb::head) && !head.wants_websocket) {
    if (head.path == "/health") return Health(connection.loop());
    if (head.path == "/v2" || head.path == "/v3") return {Code::ok, "{}"};
    if (const console::File* const file = console::Find(head.path)) {
      return {Code::ok, std::string(file->content), file->type, console::kHeaders};
    }
  }
  return Response::Refusal(NothingAt(head));
}

}  // namespace

Site::Site(std::span<const std::string> allowed_origins, Streams& streams) : streams_(streams) {
  for (const std::string& origin : allowed_origins) {
    headers_by_origin_[origin] =
        absl::StrCat("Access-Control-Allow-Origin: ", origin, "\r\nVary: Origin\r\n");
  }
}

// A browser sends its client certificate for any page, so hiding the response is not enough.
absl::Status Site::AdmitOrigin(Connection& connection) const {
  const Head& head = connection.head();
  if (!head.origin || IsFromOwnPage(head)) return absl::OkStatus();
  const auto allowed = headers_by_origin_.find(*head.origin);
  if (allowed == headers_by_origin_.end()) {
    return kForbiddenOrigin("pages of ", Excerpt(*head.origin), " need --http-allow-origin");
  }
  connection.SetHeaders(allowed->second);
  return absl::OkStatus();
}

Async<> Site::Answer(Connection& connection) const {
  const Head& head = connection.head();
  if (const absl::Status admitted = AdmitOrigin(connection); !admitted.ok()) {
    return connection.Send(Response::Refusal(admitted));
  }
  const std::optional<Form> form = HranaFormAt(head.path);
  if (head.method != Verb::post || !(form || head.path.starts_with(kRpcPath))) {
    return connection.Send(AnswerAnyone(connection));
  }
  // Before the body, so that a stranger costs no memory.
  const Role role = connection.loop().shared().gate.Identify(connection.credentials()).role;
  if (const absl::Status known = Permit(role, Role::kRead, "HTTP"); !known.ok()) {
    return connection.Send(Response::Refusal(known));
  }
  if (form) return ServeHrana(connection, streams_, *form);
  return ServeRpc(connection, std::string_view(head.path).substr(kRpcPath.size()));
}

}  // namespace inkwell::server::http
