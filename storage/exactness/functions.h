// What SQL's functions do with an exact value.
#pragma once

#include <string_view>
#include <vector>

namespace inkwell::storage::exactness {

struct FunctionTraits {
  enum class Result : char {
    kUnknown,
    kText,
    kInteger,
    kReal,
    kAsArithmetic,  // An integer if its arguments are.
    kAnyArgument,
    kFirstArgument,
  };

  static FunctionTraits Of(std::string_view name);

  Result result = Result::kUnknown;
  bool computes = false;  // It turns its arguments into integers or floating-point numbers.
  bool compares = false;  // Its arguments with each other, or an aggregate's rows.
  bool formats = false;   // As printf does.
  std::string_view exact_twin;
};

// Which of the arguments after a printf format it takes for numbers.
std::vector<bool> NumbersInFormat(std::string_view format);

}  // namespace inkwell::storage::exactness
