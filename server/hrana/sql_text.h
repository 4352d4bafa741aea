#pragma once

#include <string>

namespace inkwell::server::hrana {

// A statement, with what its words alone tell of it.
struct SqlText {
  enum class Effect { kNone, kBegins, kEnds, kMayEnd };  // On the transaction.

  SqlText() = default;
  explicit SqlText(std::string sql);

  std::string text;
  bool several = false;       // It has more than one statement.
  bool gives_result = false;  // See SqlResponse.results.
  Effect effect = Effect::kNone;
};

}  // namespace inkwell::server::hrana
