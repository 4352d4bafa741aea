// Matchers for absl::Status and absl::StatusOr.
#pragma once

#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/error.h"

namespace inkwell::test {

using Code = absl::StatusCode;

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).ok();
}

MATCHER_P(Fails, code, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).code() == code;
}

MATCHER_P2(Fails, code, reason, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).code() == code && ToError(StatusOf(arg)).reason() == reason;
}

// Fails with `code` and a message that holds `text`.
MATCHER_P2(FailsSaying, code, text, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).code() == code && StatusOf(arg).message().contains(text);
}

}  // namespace inkwell::test

#define EXPECT_OK(result) EXPECT_THAT(::inkwell::test::StatusOf(result), ::inkwell::test::IsOk())
#define ASSERT_OK(result) ASSERT_THAT(::inkwell::test::StatusOf(result), ::inkwell::test::IsOk())
