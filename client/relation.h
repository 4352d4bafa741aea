// Builders of relation queries, and the rows that they give. See docs/reference/relations.md.
//
//   using namespace inkwell::rel;
//   auto prices = Table("p", "prices", {Required("id", v1::SCALAR_KIND_INT64), ...}, {"id"});
//   auto latest = Representative(Filter(prices, Le(Field("ticks"), Param("t"))),
//                                {Field("symbol")}, {Desc(Field("ticks")), Desc(Field("id"))});
//   RelationRows rows = client.RunRelation(
//       RunRequest(Query(latest, {ContractFor("t", v1::SCALAR_KIND_INT64)}), {Named("t", 42)}));
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/row_stream.h"
#include "client/statement.h"
#include "inkwell/v1/relation.pb.h"

namespace inkwell {

// The rows of a relation query. A missing field is a value with nothing set.
class RelationRows : public RowStream {
 public:
  // `messages` fills in `next_cursor`.
  RelationRows(std::unique_ptr<Stream<std::string_view>> messages,
               std::shared_ptr<const std::string> next_cursor)
      : RowStream(std::move(messages)), next_cursor_(std::move(next_cursor)) {}

  // Once the rows have ended: the `cursor` of the next page, or empty if this was the last.
  const std::string& next_cursor() const { return *next_cursor_; }

 private:
  std::shared_ptr<const std::string> next_cursor_;
};

namespace rel {

inline v1::Expression Field(std::string_view binding, std::string_view name) {
  v1::Expression expression;
  expression.mutable_field()->set_binding(binding);
  expression.mutable_field()->set_name(name);
  return expression;
}
inline v1::Expression Field(std::string_view name) { return Field("", name); }
inline v1::Expression Param(std::string_view name) {
  v1::Expression expression;
  expression.set_parameter(name);
  return expression;
}
// Takes what ToValue() does, so Constant(nullptr) is null.
template <typename T>
v1::Expression Constant(const T& value) {
  v1::Expression expression;
  *expression.mutable_constant() = ToValue(value);
  return expression;
}
inline v1::Expression Missing() {
  v1::Expression expression;
  expression.mutable_missing();
  return expression;
}

inline v1::Expression Compare(v1::Expression::Comparison::Operator op, v1::Expression left,
                              v1::Expression right) {
  v1::Expression expression;
  expression.mutable_comparison()->set_op(op);
  *expression.mutable_comparison()->mutable_left() = std::move(left);
  *expression.mutable_comparison()->mutable_right() = std::move(right);
  return expression;
}
inline v1::Expression Eq(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_EQUAL, left, right);
}
inline v1::Expression Ne(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_NOT_EQUAL, left, right);
}
inline v1::Expression Lt(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_LESS, left, right);
}
inline v1::Expression Le(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_LESS_OR_EQUAL, left, right);
}
inline v1::Expression Gt(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_GREATER, left, right);
}
inline v1::Expression Ge(const v1::Expression& left, const v1::Expression& right) {
  return Compare(v1::Expression::Comparison::OPERATOR_GREATER_OR_EQUAL, left, right);
}

inline v1::Expression Not(v1::Expression operand) {
  v1::Expression expression;
  *expression.mutable_negation() = std::move(operand);
  return expression;
}
inline v1::Expression All(const std::vector<v1::Expression>& operands) {
  v1::Expression expression;
  expression.mutable_all()->mutable_operands()->Add(operands.begin(), operands.end());
  return expression;
}
inline v1::Expression Any(const std::vector<v1::Expression>& operands) {
  v1::Expression expression;
  expression.mutable_any()->mutable_operands()->Add(operands.begin(), operands.end());
  return expression;
}

// A key that can be null or missing needs `nulls`.
inline v1::SortKey Asc(v1::Expression value, v1::SortKey::Nulls nulls = {}) {
  v1::SortKey key;
  *key.mutable_value() = std::move(value);
  key.set_direction(v1::SortKey::DIRECTION_ASCENDING);
  key.set_nulls(nulls);
  return key;
}
inline v1::SortKey Desc(v1::Expression value, v1::SortKey::Nulls nulls = {}) {
  v1::SortKey key = Asc(std::move(value), nulls);
  key.set_direction(v1::SortKey::DIRECTION_DESCENDING);
  return key;
}

// The fields of a table. For a nullable one, pass OrNull(ContractFor(...)).
inline v1::RelationField Required(v1::Contract contract) {
  v1::RelationField field;
  *field.mutable_contract() = std::move(contract);
  return field;
}
inline v1::RelationField Required(std::string_view name, v1::ScalarKind kind) {
  return Required(ContractFor(name, kind));
}
inline v1::RelationField Optional(v1::Contract contract, std::string_view presence_column) {
  v1::RelationField field = Required(std::move(contract));
  field.set_optional(true);
  field.set_presence_column(presence_column);
  return field;
}

inline v1::Relation Table(std::string_view binding, std::string_view table,
                          const std::vector<v1::RelationField>& fields,
                          const std::vector<std::string>& identity,
                          const std::vector<std::string>& ascii_fields = {}) {
  v1::Relation relation;
  v1::Relation::Source& source = *relation.mutable_source();
  source.set_binding(binding);
  source.set_table(table);
  source.mutable_fields()->Add(fields.begin(), fields.end());
  source.mutable_identity()->Add(identity.begin(), identity.end());
  source.mutable_ascii_fields()->Add(ascii_fields.begin(), ascii_fields.end());
  return relation;
}
inline v1::Relation Entities(std::string_view binding, std::string_view entity_name,
                             const std::vector<std::string>& ascii_fields = {}) {
  v1::Relation relation = Table(binding, "", {}, {}, ascii_fields);
  relation.mutable_source()->set_entity_name(entity_name);
  return relation;
}

inline v1::Relation Filter(v1::Relation input, v1::Expression predicate) {
  v1::Relation relation;
  *relation.mutable_filter()->mutable_input() = std::move(input);
  *relation.mutable_filter()->mutable_predicate() = std::move(predicate);
  return relation;
}

inline v1::Relation Project(v1::Relation input, std::string_view binding,
                            const std::vector<std::pair<std::string, v1::Expression>>& fields) {
  v1::Relation relation;
  v1::Relation::Project& project = *relation.mutable_project();
  *project.mutable_input() = std::move(input);
  project.set_binding(binding);
  for (const auto& [name, value] : fields) {
    v1::Relation::Project::Assignment& assignment = *project.add_fields();
    assignment.set_name(name);
    *assignment.mutable_value() = value;
  }
  return relation;
}

inline v1::Relation Join(v1::Relation left, v1::Relation right, v1::Expression predicate) {
  v1::Relation relation;
  *relation.mutable_join()->mutable_left() = std::move(left);
  *relation.mutable_join()->mutable_right() = std::move(right);
  *relation.mutable_join()->mutable_predicate() = std::move(predicate);
  return relation;
}
inline v1::Relation LeftJoin(v1::Relation left, v1::Relation right, v1::Expression predicate) {
  v1::Relation relation = Join(std::move(left), std::move(right), std::move(predicate));
  relation.mutable_join()->set_kind(v1::Relation::Join::KIND_LEFT);
  return relation;
}

inline v1::Relation Representative(v1::Relation input, const std::vector<v1::Expression>& keys,
                                   const std::vector<v1::SortKey>& order) {
  v1::Relation relation;
  *relation.mutable_representative()->mutable_input() = std::move(input);
  relation.mutable_representative()->mutable_keys()->Add(keys.begin(), keys.end());
  relation.mutable_representative()->mutable_order()->Add(order.begin(), order.end());
  return relation;
}

inline v1::Relation Order(v1::Relation input, const std::vector<v1::SortKey>& keys) {
  v1::Relation relation;
  *relation.mutable_order()->mutable_input() = std::move(input);
  relation.mutable_order()->mutable_keys()->Add(keys.begin(), keys.end());
  return relation;
}

inline v1::RelationQuery Query(v1::Relation root,
                               const std::vector<v1::Contract>& parameters = {}) {
  v1::RelationQuery query;
  *query.mutable_root() = std::move(root);
  query.mutable_parameters()->Add(parameters.begin(), parameters.end());
  return query;
}

// Named() makes the parameters.
inline v1::RunRelationRequest RunRequest(v1::RelationQuery query,
                                         const std::vector<v1::Binding>& parameters = {}) {
  v1::RunRelationRequest request;
  *request.mutable_query() = std::move(query);
  request.mutable_parameters()->Add(parameters.begin(), parameters.end());
  return request;
}

}  // namespace rel
}  // namespace inkwell
