#pragma once

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "tests/support/process.h"

namespace inkwell::bench {

// Gives the standard output of a program that succeeds.
inline absl::StatusOr<std::string> RunProgram(const std::vector<std::string>& arguments,
                                              std::string_view input = "") {
  test::Outcome outcome = test::RunCommand({arguments}, input);
  if (outcome.exit_code == 0) return std::move(outcome.out);
  return absl::InternalError(absl::StrCat(arguments.front(), " failed: ", outcome.err));
}

}  // namespace inkwell::bench
