#include "server/http/response.h"

#include "server/hrana/json_output.h"

namespace inkwell::server::http {
namespace {

Code CodeOf(const absl::Status& status) {
  using enum absl::StatusCode;
  if (inkwell::kRequestTooLarge.Is(status)) return Code::payload_too_large;
  switch (status.code()) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return Code::bad_request;
    case kUnauthenticated:
      return Code::unauthorized;
    case kPermissionDenied:
      return Code::forbidden;
    case kNotFound:
    case kUnimplemented:
      return Code::not_found;
    case kAlreadyExists:
    case kAborted:
      return Code::conflict;
    case kResourceExhausted:
      return Code::too_many_requests;
    case kUnavailable:
      return Code::service_unavailable;
    case kDeadlineExceeded:
      return Code::gateway_timeout;
    default:
      return Code::internal_server_error;
  }
}

}  // namespace

Response Response::Refusal(const absl::Status& status) { return Refusal(status, CodeOf(status)); }

Response Response::Refusal(const absl::Status& status, Code code) {
  Response response{code};
  hrana::AppendError(status, response.body);
  if (code == Code::unauthorized) response.headers = "WWW-Authenticate: Bearer\r\n";
  return response;
}

}  // namespace inkwell::server::http
