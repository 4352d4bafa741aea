#include "client/client.h"

#include <google/protobuf/wrappers.pb.h>
#include "client/internal/dispatcher.h"

namespace inkwell {

absl::StatusOr<v1::GetStatusResponse> Client::GetStatus(CallOptions options) {
  constexpr client_internal::Method kGetStatus{"/inkwell.v1.AdminService/GetStatus"};
  return dispatcher_->Await<v1::GetStatusResponse>(kGetStatus, v1::GetStatusRequest(), options);
}

absl::StatusOr<v1::ListActivityResponse> Client::ListActivity(CallOptions options) {
  constexpr client_internal::Method kListActivity{"/inkwell.v1.AdminService/ListActivity"};
  return dispatcher_->Await<v1::ListActivityResponse>(kListActivity, v1::ListActivityRequest(),
                                                      options);
}

absl::Status Client::CancelActivity(uint64_t id, CallOptions options) {
  constexpr client_internal::Method kCancelActivity{"/inkwell.v1.AdminService/CancelActivity"};
  v1::CancelActivityRequest request;
  request.set_id(id);
  return dispatcher_->Await<v1::CancelActivityResponse>(kCancelActivity, request, options).status();
}

absl::StatusOr<v1::ListStatementsResponse> Client::ListStatements(CallOptions options) {
  constexpr client_internal::Method kListStatements{"/inkwell.v1.AdminService/ListStatements"};
  return dispatcher_->Await<v1::ListStatementsResponse>(kListStatements,
                                                        v1::ListStatementsRequest(), options);
}

absl::Status Client::CheckHealth(CallOptions options) {
  constexpr client_internal::Method kCheckHealth{"/grpc.health.v1.Health/Check"};
  constexpr ErrorKind kNotServing{absl::StatusCode::kUnavailable, "NOT_SERVING"};
  constexpr int kServing = 1;
  // These are the same on the wire as gRPC's health messages, which a program may link only once.
  ABSL_ASSIGN_OR_RETURN(const auto health, dispatcher_->Await<google::protobuf::Int32Value>(
                                               kCheckHealth, google::protobuf::Empty(), options));
  if (health.value() == kServing) return absl::OkStatus();
  return kNotServing("the daemon has halted or is stopping; its log has the cause");
}

}  // namespace inkwell
