// The bodies of Hrana's requests.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inkwell/v1/statement.pb.h"
#include "server/calls/memory_pool.h"
#include "server/hrana/sql_text.h"

namespace inkwell::server::hrana {

struct Condition {
  enum class Kind { kAnd, kOr, kNot, kOk, kError, kIsAutocommit };

  Kind kind = Kind::kAnd;  // Of no parts, which is true.
  size_t step = 0;         // An earlier one.
  std::vector<Condition> parts;
};

struct Step {
  Condition condition;
  SqlText sql;  // Unless there is a `sql_id`.
  std::optional<int32_t> sql_id;
  v1::Statement values;  // Only `args` and `bindings`.
  bool want_rows = true;
};

struct Request {
  enum class Kind {
    kExecute,
    kBatch,
    kSequence,
    kDescribe,
    kStoreSql,  // Its step has both `sql` and `sql_id`.
    kCloseSql,
    kGetAutocommit,
    kClose,
  };

  Kind kind;
  std::vector<Step> steps;  // The last two kinds have none, and only a batch has several.
};

// As in JSON.
std::string_view NameOf(Request::Kind kind);

struct Body {
  enum class Form { kPipeline, kCursor };  // A cursor has one batch.

  // Sets `memory` to about what the result takes, and fails as soon as there is no room for that.
  static absl::StatusOr<Body> Parse(std::string_view text, Form form, Charge& memory);

  std::optional<std::string> baton;
  std::vector<Request> requests;
};

}  // namespace inkwell::server::hrana
