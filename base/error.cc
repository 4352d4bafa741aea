#include "base/error.h"

#include <absl/strings/cord.h>
#include <absl/strings/strip.h>

#include "base/text.h"

namespace inkwell {
namespace {

constexpr std::string_view kErrorPayload = "type.googleapis.com/inkwell.v1.Error";

// A default gRPC client takes 8 KiB of trailers. The message is in them three times: twice in
// base64 and once percent-encoded.
constexpr size_t kMaxMessageBytes = 900;
constexpr size_t kMaxMetadataBytes = 400;

std::string ErrorMessage(std::string_view text) {
  return Excerpt(Excerpt(text, kMaxMessageBytes), kMaxMessageBytes);  // U+FFFD can lengthen it.
}

}  // namespace

absl::Status ErrorKind::With(std::string_view message, int sqlite_code) const {
  v1::Error error;
  error.set_code(static_cast<int>(code));
  error.set_reason(reason);
  error.set_message(ErrorMessage(message));
  error.set_sqlite_code(sqlite_code);
  return ToStatus(error);
}

bool ErrorKind::Is(const absl::Status& status) const {
  std::string_view message = status.message();
  return status.code() == code && absl::ConsumePrefix(&message, reason) && message.starts_with(':');
}

v1::Error ToError(const absl::Status& status) {
  v1::Error error;
  const auto payload = status.GetPayload(kErrorPayload);
  if (payload && error.ParseFromString(*payload)) return error;
  error.set_code(status.raw_code());
  error.set_reason(absl::StatusCodeToString(status.code()));
  error.set_message(ErrorMessage(status.message()));
  return error;
}

absl::Status ToStatus(const v1::Error& error) {
  const auto code =
      error.code() == 0 ? absl::StatusCode::kUnknown : static_cast<absl::StatusCode>(error.code());
  absl::Status status(code, absl::StrCat(error.reason(), ": ", error.message()));
  status.SetPayload(kErrorPayload, error.SerializeAsCord());
  return status;
}

absl::Status WithMetadata(const absl::Status& status, std::string_view key,
                          const absl::AlphaNum& value) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  (*error.mutable_metadata())[key] = Excerpt(value.Piece(), kMaxMetadataBytes);
  return ToStatus(error);
}

absl::Status WithContext(const absl::Status& status, std::string_view context) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  error.set_message(ErrorMessage(absl::StrCat(context, ": ", error.message())));
  return ToStatus(error);
}

}  // namespace inkwell
