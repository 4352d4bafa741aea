#include "client/client.h"
#include "client/internal/dispatcher.h"

namespace inkwell {

absl::StatusOr<v1::GetStatusResponse> Client::GetStatus(CallOptions options) {
  constexpr client_internal::Method kGetStatus{"/inkwell.v1.AdminService/GetStatus"};
  return dispatcher_->Await<v1::GetStatusResponse>(kGetStatus, v1::GetStatusRequest(), options);
}

}  // namespace inkwell
