#include "storage/relations/expressions.h"

#include <algorithm>

namespace inkwell::storage::relations {
namespace {

using Comparison = v1::Expression::Comparison;

Term OfKind(v1::ScalarKind kind, Sql value) {
  v1::Contract contract;
  contract.set_kind(kind);
  return Term::Of(std::move(contract), std::move(value));
}

Term NullOrMissing(bool null) {
  Term term = OfKind(v1::SCALAR_KIND_STRING, "NULL");
  term.domain = Domain::kNoValue;
  term.nullable = null;
  term.own_optional = !null;
  term.presence = null ? "1" : "0";
  term.fixed = true;
  return term;
}

v1::ScalarKind KindOfConstant(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return v1::SCALAR_KIND_INT64;
    case v1::Value::kText:
      return v1::SCALAR_KIND_STRING;
    case v1::Value::kBlob:
      return v1::SCALAR_KIND_BYTES;
    case v1::Value::kBoolean:
      return v1::SCALAR_KIND_BOOL;
    case v1::Value::kDecimal:
      return v1::SCALAR_KIND_DECIMAL;
    case v1::Value::kGuid:
      return v1::SCALAR_KIND_GUID;
    case v1::Value::kDate:
      return v1::SCALAR_KIND_DATE;
    case v1::Value::kInstant:
      return v1::SCALAR_KIND_INSTANT;
    default:
      return v1::SCALAR_KIND_UNSPECIFIED;
  }
}

absl::StatusOr<Typed> CompileConstant(const v1::Value& value, std::string_view path) {
  if (value.has_null()) return Typed{.term = NullOrMissing(/*null=*/true)};
  std::string scratch;
  if (const auto cell = Encode(value, scratch); !cell.ok()) {
    return kBadConstant(path, ToError(cell.status()).message());
  }
  const v1::ScalarKind kind = KindOfConstant(value);
  if (kind == v1::SCALAR_KIND_UNSPECIFIED) return kBadConstant(path, "use a decimal, not a real");
  Term term = OfKind(kind, Sql::Constant(value));
  term.fixed = true;
  return Typed{.term = std::move(term)};
}

Typed Negate(Typed operand) {
  return {OfKind(v1::SCALAR_KIND_BOOL, {"(NOT ", operand.term.value, ")"}),
          std::move(operand.if_false), std::move(operand.if_true)};
}

bool IsOrdered(Domain domain) {
  return domain == Domain::kInteger || domain == Domain::kDecimal || domain == Domain::kDate ||
         domain == Domain::kInstant;
}

// A collation applies only between texts.
void WidenIfInteger(Term& term, const Term& other) {
  if (term.domain != Domain::kInteger || other.domain != Domain::kDecimal) return;
  term.domain = Domain::kDecimal;
  term.value = {"CAST(", term.value, " AS TEXT)"};
}

Sql TotalEquality(const Term& a, const Term& b) {
  const Sql values = {a.value, a.definite() && b.definite() ? " = " : " IS ", b.Collated()};
  // Null and missing are both NULL, so where one side can be each, the presences must agree too.
  if ((a.optional() && b.nullable) || (a.nullable && b.optional())) {
    return {"(", values, " AND ", a.Presence(), " = ", b.Presence(), ")"};
  }
  return {"(", values, ")"};
}

const char* OrderedOperator(Comparison::Operator op) {
  switch (op) {
    case Comparison::OPERATOR_LESS:
      return " < ";
    case Comparison::OPERATOR_LESS_OR_EQUAL:
      return " <= ";
    case Comparison::OPERATOR_GREATER:
      return " > ";
    case Comparison::OPERATOR_GREATER_OR_EQUAL:
      return " >= ";
    default:
      return nullptr;
  }
}

absl::Status CheckHasEquality(const Term& term, std::string_view path) {
  if (term.domain != Domain::kOpaque) return absl::OkStatus();
  return kNoEquality(path, v1::ScalarKind_Name(term.contract->kind()), " has no equality");
}

}  // namespace

absl::StatusOr<Term> ExpressionCompiler::Value(const v1::Expression& expression,
                                               const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(Typed typed, Compile(expression, path));
  return std::move(typed.term);
}

absl::StatusOr<Typed> ExpressionCompiler::Predicate(const v1::Expression& expression,
                                                    const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(Typed typed, Compile(expression, path));
  if (typed.term.domain != Domain::kBool || !typed.term.definite()) {
    return kNotBoolean(path, "it must be a bool that cannot be null or missing");
  }
  return typed;
}

absl::StatusOr<Term> ExpressionCompiler::GroupKey(const v1::Expression& expression,
                                                  const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(Term term, Value(expression, path));
  ABSL_RETURN_IF_ERROR(CheckHasEquality(term, path));
  return term;
}

absl::StatusOr<OrderKey> ExpressionCompiler::SortKey(const v1::SortKey& key,
                                                     const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(Term term, Value(key.value(), path + ".value"));
  if (!IsOrdered(term.domain) && !term.ascii) {
    return kUnsortable(path, "a sort key is a number, a date, an instant or one of `ascii_fields`");
  }
  const bool descending = key.direction() == v1::SortKey::DIRECTION_DESCENDING;
  if (!descending && key.direction() != v1::SortKey::DIRECTION_ASCENDING) {
    return kInconsistent(path, "a sort key needs a `direction`");
  }
  const bool nulls_first = key.nulls() == v1::SortKey::NULLS_FIRST;
  if (!term.definite() && !nulls_first && key.nulls() != v1::SortKey::NULLS_LAST) {
    return kInconsistent(path, "a sort key that can be null or missing needs `nulls`");
  }
  return OrderKey{std::move(term), descending, nulls_first};
}

absl::StatusOr<Typed> ExpressionCompiler::Compile(const v1::Expression& expression,
                                                  const std::string& path) {
  ABSL_RETURN_IF_ERROR(compilation_.Visit(path, depth_ + 1));
  ++depth_;
  absl::StatusOr<Typed> typed = CompileKind(expression, path);
  --depth_;
  return typed;
}

absl::StatusOr<Typed> ExpressionCompiler::CompileKind(const v1::Expression& expression,
                                                      const std::string& path) {
  switch (expression.kind_case()) {
    case v1::Expression::kField:
      return Resolve(expression.field(), path);
    case v1::Expression::kParameter: {
      const auto found = compilation_.parameters.find(expression.parameter());
      if (found == compilation_.parameters.end()) {
        return kBadParameter(path, Quoted(expression.parameter()), " is not declared");
      }
      found->second.used = true;
      return Typed{.term = found->second.term};
    }
    case v1::Expression::kConstant:
      return CompileConstant(expression.constant(), path);
    case v1::Expression::kMissing:
      return Typed{.term = NullOrMissing(/*null=*/false)};
    case v1::Expression::kComparison:
      return Compare(expression.comparison(), path);
    case v1::Expression::kNegation: {
      ABSL_ASSIGN_OR_RETURN(Typed operand, Predicate(expression.negation(), path + ".negation"));
      return Negate(std::move(operand));
    }
    case v1::Expression::kAll:
      return Connect(expression.all(), /*all=*/true, path);
    case v1::Expression::kAny:
      return Connect(expression.any(), /*all=*/false, path);
    case v1::Expression::KIND_NOT_SET:
      break;
  }
  return kBadExpression(path, "the expression is unset or unknown");
}

absl::StatusOr<Typed> ExpressionCompiler::Resolve(const v1::Expression::Field& reference,
                                                  const std::string& path) {
  const Term* match = nullptr;
  for (const Binding& binding : bindings_) {
    if (!reference.binding().empty() && reference.binding() != binding.name) continue;
    const auto found = std::ranges::find(binding.fields, reference.name(), &Field::name);
    if (found == binding.fields.end()) continue;
    if (std::exchange(match, &found->term) != nullptr) {
      return kBadField(path, "several bindings have ", Quoted(reference.name()), "; name one");
    }
  }
  if (match == nullptr) {
    return kBadField(path, "no visible binding ",
                     reference.binding().empty() ? "" : Quoted(reference.binding()) + " ",
                     "has the field ", Quoted(reference.name()));
  }
  Typed typed{.term = *match};
  for (const Facts* guard : guards_) guard->Refine(typed.term);
  return typed;
}

absl::StatusOr<Typed> ExpressionCompiler::Compare(const Comparison& comparison,
                                                  const std::string& path) {
  const char* ordered = OrderedOperator(comparison.op());
  const bool equal = comparison.op() == Comparison::OPERATOR_EQUAL;
  if (ordered == nullptr && !equal && comparison.op() != Comparison::OPERATOR_NOT_EQUAL) {
    return kBadExpression(path, "the comparison needs a known `op`");
  }
  ABSL_ASSIGN_OR_RETURN(Term left, Value(comparison.left(), path + ".comparison.left"));
  ABSL_ASSIGN_OR_RETURN(Term right, Value(comparison.right(), path + ".comparison.right"));
  WidenIfInteger(left, right);
  WidenIfInteger(right, left);
  right.exact |= left.exact;
  if (ordered == nullptr) {
    ABSL_RETURN_IF_ERROR(CheckHasEquality(left, path));
    ABSL_RETURN_IF_ERROR(CheckHasEquality(right, path));
  } else if (!IsOrdered(left.domain) || !left.definite() || !right.definite()) {
    return kBadComparison(path,
                          "<, <=, > and >= take numbers, dates and instants that cannot be null "
                          "or missing");
  }
  if (left.domain != right.domain && left.domain != Domain::kNoValue &&
      right.domain != Domain::kNoValue) {
    return kBadComparison(path, v1::ScalarKind_Name(left.contract->kind()),
                          " cannot be compared with ", v1::ScalarKind_Name(right.contract->kind()));
  }
  if (ordered != nullptr) {
    return Typed{
        .term = OfKind(v1::SCALAR_KIND_BOOL, {"(", left.value, ordered, right.Collated(), ")"})};
  }
  Typed equality{OfKind(v1::SCALAR_KIND_BOOL, TotalEquality(left, right)),
                 Facts::OfEqual(left, right), Facts::OfUnequal(left, right)};
  if (equal) return equality;
  return Negate(std::move(equality));
}

absl::StatusOr<Typed> ExpressionCompiler::Connect(const v1::Expression::Operands& operands,
                                                  bool all, const std::string& path) {
  if (operands.operands().empty()) return kBadExpression(path, "it has no operands");
  Typed result;
  Facts& so_far = all ? result.if_true : result.if_false;
  std::vector<Sql> parts;
  for (int i = 0; i < operands.operands_size(); ++i) {
    guards_.push_back(&so_far);
    const absl::StatusOr<Typed> operand =
        Predicate(operands.operands(i), Element(path, all ? "all.operands" : "any.operands", i));
    guards_.pop_back();
    ABSL_RETURN_IF_ERROR(operand.status());
    so_far.Add(all ? operand->if_true : operand->if_false);
    parts.push_back(operand->term.value);
  }
  result.term = OfKind(v1::SCALAR_KIND_BOOL, {"(", Sql::List(parts, all ? " AND " : " OR "), ")"});
  return result;
}

}  // namespace inkwell::storage::relations
