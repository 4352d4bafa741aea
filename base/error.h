// An absl::Status that carries a v1::Error. Its message is always "REASON: message".
#pragma once

#include <absl/status/status.h>
#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include <string>
#include <string_view>

#include "inkwell/v1/error.pb.h"

namespace inkwell {

// A named cause of failure. Calling it with the parts of a message gives the status.
struct ErrorKind {
  absl::StatusCode code;
  std::string_view reason;

  template <typename... Parts>
  absl::Status operator()(const Parts&... parts) const {
    return With(absl::StrCat(parts...));
  }
  // The message is made valid UTF-8 and short enough for gRPC's trailers.
  absl::Status With(std::string_view message, int sqlite_code = 0) const;
  bool Is(const absl::Status& status) const;
};

// The causes that both ends raise or act on. storage/errors.h has the rest.
inline constexpr ErrorKind kShuttingDown{absl::StatusCode::kUnavailable, "SHUTTING_DOWN"};
inline constexpr ErrorKind kOutcomeUnknown{absl::StatusCode::kUnknown, "OUTCOME_UNKNOWN"};
inline constexpr ErrorKind kTimedOut{absl::StatusCode::kDeadlineExceeded, "TIMED_OUT"};
inline constexpr ErrorKind kCancelled{absl::StatusCode::kCancelled, "CANCELLED"};
inline constexpr ErrorKind kRequestTooLarge{absl::StatusCode::kResourceExhausted,
                                            "REQUEST_TOO_LARGE"};

// The error behind a failed status. One that did not come from Inkwell has its code as its reason.
v1::Error ToError(const absl::Status& status);
absl::Status ToStatus(const v1::Error& error);

// `status` with one more metadata entry, or with `context` and ": " before its message.
absl::Status WithMetadata(const absl::Status& status, std::string_view key,
                          const absl::AlphaNum& value);
absl::Status WithContext(const absl::Status& status, std::string_view context);

}  // namespace inkwell
