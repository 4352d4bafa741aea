// Types an expression, and gives its SQL.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "inkwell/v1/relation.pb.h"
#include "storage/relations/compilation.h"
#include "storage/relations/guards.h"

namespace inkwell::storage::relations {

// A bool expression is never NULL where the guards before it hold, so SQL's three-valued logic
// gives the two-valued answer.
struct Typed {
  Term term;
  Facts if_true;
  Facts if_false;
};

// For the expressions of the relation at `depth`, over the bindings that it sees.
class ExpressionCompiler {
 public:
  ExpressionCompiler(Compilation& compilation, std::span<const Binding> bindings, int depth)
      : compilation_(compilation), bindings_(bindings), depth_(depth) {}

  absl::StatusOr<Term> Value(const v1::Expression& expression, const std::string& path);
  absl::StatusOr<Typed> Predicate(const v1::Expression& expression, const std::string& path);
  absl::StatusOr<Term> GroupKey(const v1::Expression& expression, const std::string& path);
  absl::StatusOr<OrderKey> SortKey(const v1::SortKey& key, const std::string& path);

 private:
  absl::StatusOr<Typed> Compile(const v1::Expression& expression, const std::string& path);
  absl::StatusOr<Typed> CompileKind(const v1::Expression& expression, const std::string& path);
  absl::StatusOr<Typed> Resolve(const v1::Expression::Field& reference, const std::string& path);
  absl::StatusOr<Typed> Compare(const v1::Expression::Comparison& comparison,
                                const std::string& path);
  absl::StatusOr<Typed> Connect(const v1::Expression::Operands& operands, bool all,
                                const std::string& path);

  Compilation& compilation_;
  const std::span<const Binding> bindings_;
  int depth_;
  std::vector<const Facts*> guards_;  // Of the `all` and `any` around the current expression.
};

}  // namespace inkwell::storage::relations
