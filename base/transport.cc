#include "base/transport.h"

#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace inkwell {

void PreferDirectIo() {
  setenv("GRPC_EXPERIMENTS", "-event_engine_client,-event_engine_listener", /*replace=*/0);
}

grpc::Status ToGrpcStatus(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const v1::Error error = ToError(status);
  v1::StatusDetails details;
  details.set_code(error.code());
  details.set_message(absl::StrCat(error.reason(), ": ", error.message()));
  (void)details.add_details()->PackFrom(error);
  return {static_cast<grpc::StatusCode>(error.code()), details.message(),
          details.SerializeAsString()};
}

absl::Status FromGrpcStatus(const grpc::Status& status) {
  if (status.ok()) return absl::OkStatus();
  v1::StatusDetails details;
  v1::Error error;
  if (details.ParseFromString(status.error_details()) && details.details_size() == 1 &&
      details.details(0).UnpackTo(&error)) {
    return ToStatus(error);
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

grpc::ByteBuffer ToByteBuffer(std::string bytes) {
  constexpr size_t kCheaperToCopy = 4096;
  if (bytes.size() <= kCheaperToCopy) {
    const grpc::Slice slice(bytes);
    return {&slice, 1};
  }
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* p) { delete static_cast<std::string*>(p); }, owned);
  return {&slice, 1};
}

ReceivedBytes::ReceivedBytes(grpc::ByteBuffer& buffer) {
  if (!buffer.TrySingleSlice(&slice_).ok()) (void)buffer.DumpToSingleSlice(&slice_);
  buffer.Clear();
}

}  // namespace inkwell
