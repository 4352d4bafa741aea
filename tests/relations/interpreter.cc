#include "tests/relations/interpreter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "client/statement.h"

namespace inkwell::test {
namespace {

// The bindings that are present, and the row of each source that contributed.
struct Tuple {
  std::map<std::string, const Record*> bindings;
  std::vector<v1::Value> sources;
};
using Tuples = std::vector<Tuple>;
using SortKeys = google::protobuf::RepeatedPtrField<v1::SortKey>;

bool HasValue(const v1::Value& value) {
  return !value.has_null() && value.kind_case() != v1::Value::KIND_NOT_SET;
}

// A number in units of 1e-18.
absl::int128 Scaled(const v1::Value& number) {
  const std::string text = number.has_integer() ? absl::StrCat(number.integer()) : number.decimal();
  auto [whole, fraction] = std::pair<std::string, std::string>(absl::StrSplit(text, '.'));
  fraction.resize(18, '0');
  absl::int128 scaled = 0;
  EXPECT_TRUE(absl::SimpleAtoi(whole + fraction, &scaled)) << text;
  return scaled;
}

absl::Time Moment(const v1::Value& value) {
  absl::Time time;
  EXPECT_TRUE(absl::ParseTime(absl::RFC3339_full, value.instant(), &time, nullptr));
  return time;
}

std::strong_ordering ThreeWay(absl::int128 a, absl::int128 b) {
  if (a == b) return std::strong_ordering::equal;
  return a < b ? std::strong_ordering::less : std::strong_ordering::greater;
}

std::strong_ordering CompareValues(const v1::Value& a, const v1::Value& b) {
  if (a.has_integer() && b.has_integer()) return a.integer() <=> b.integer();
  if (a.has_integer() || a.has_decimal()) return ThreeWay(Scaled(a), Scaled(b));
  EXPECT_EQ(a.kind_case(), b.kind_case());
  if (a.has_instant()) return Moment(a) <=> Moment(b);
  if (a.has_boolean()) return a.boolean() <=> b.boolean();
  if (a.has_date()) return a.date() <=> b.date();
  return a.text() <=> b.text();
}

bool SameValue(const v1::Value& a, const v1::Value& b) {
  if (!HasValue(a) || !HasValue(b)) return a.kind_case() == b.kind_case();
  return std::is_eq(CompareValues(a, b));
}

bool Holds(v1::Expression::Comparison::Operator op, const v1::Value& a, const v1::Value& b) {
  using Comparison = v1::Expression::Comparison;
  if (op == Comparison::OPERATOR_EQUAL) return SameValue(a, b);
  if (op == Comparison::OPERATOR_NOT_EQUAL) return !SameValue(a, b);
  if (!HasValue(a) || !HasValue(b)) {
    ADD_FAILURE() << "an accepted query compares null or missing";
    return false;
  }
  const std::strong_ordering order = CompareValues(a, b);
  if (op == Comparison::OPERATOR_LESS) return std::is_lt(order);
  if (op == Comparison::OPERATOR_LESS_OR_EQUAL) return std::is_lteq(order);
  return op == Comparison::OPERATOR_GREATER ? std::is_gt(order) : std::is_gteq(order);
}

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = absl::ascii_isalnum(c) || std::string_view("-._~").contains(c);
    encoded += plain ? std::string(1, c) : absl::StrFormat("%%%02X", static_cast<uint8_t>(c));
  }
  return encoded;
}

v1::Value SourceRowOf(const v1::Relation::Source& source, const Record& record) {
  std::string identity;
  std::vector<std::string> parts;
  for (const std::string& name : source.identity()) {
    const v1::Value& value = record.at(name);
    identity = value.has_integer() ? absl::StrCat(value.integer()) : value.text();
    parts.push_back(absl::StrCat(value.has_integer() ? "\"i:" : "\"s:", identity, "\""));
  }
  if (parts.size() > 1) identity = absl::StrCat("tuple/v1:[", absl::StrJoin(parts, ","), "]");
  return ToValue(
      absl::StrCat("sqlite/", PercentEncoded(source.binding()), "/", PercentEncoded(identity)));
}

class Interpreter {
 public:
  Interpreter(const v1::RunRelationRequest& request, const Tables& tables) : tables_(&tables) {
    for (const v1::Binding& each : request.parameters()) parameters_[each.name()] = each.value();
  }

  Tuples Rows(const v1::Relation& node) {
    if (node.has_source()) return Rows(node.source());
    if (node.has_filter()) return Rows(node.filter());
    if (node.has_project()) return Rows(node.project());
    if (node.has_join()) return Rows(node.join());
    if (node.has_representative()) return Rows(node.representative());
    return Sorted(Rows(node.order().input()), node.order().keys());
  }

 private:
  Tuples Rows(const v1::Relation::Source& source) {
    ++sources_seen_;
    Tuples rows;
    for (const Record& record : tables_->at(source.table())) {
      rows.push_back(
          {.bindings = {{source.binding(), &record}}, .sources = {SourceRowOf(source, record)}});
    }
    return rows;
  }

  Tuples Rows(const v1::Relation::Filter& filter) {
    Tuples rows = Rows(filter.input());
    std::erase_if(rows, [&](const Tuple& row) { return !IsTrue(filter.predicate(), row); });
    return rows;
  }

  Tuples Rows(const v1::Relation::Project& project) {
    Tuples rows = Rows(project.input());
    for (Tuple& row : rows) {
      Record& record = *projected_.emplace_back(std::make_unique<Record>());
      for (const auto& field : project.fields()) record[field.name()] = ValueOf(field.value(), row);
      row.bindings = {{project.binding(), &record}};
    }
    return rows;
  }

  Tuples Rows(const v1::Relation::Join& join) {
    const Tuples lefts = Rows(join.left());
    const size_t sources_before = sources_seen_;
    const Tuples rights = Rows(join.right());
    Tuples rows;
    for (const Tuple& left : lefts) {
      const size_t before = rows.size();
      for (const Tuple& right : rights) {
        Tuple both = left;
        both.bindings.insert(right.bindings.begin(), right.bindings.end());
        if (!IsTrue(join.predicate(), both)) continue;
        both.sources.insert(both.sources.end(), right.sources.begin(), right.sources.end());
        rows.push_back(std::move(both));
      }
      if (rows.size() == before && join.kind() == v1::Relation::Join::KIND_LEFT) {
        rows.push_back(left);
        rows.back().sources.resize(left.sources.size() + sources_seen_ - sources_before);
      }
    }
    return rows;
  }

  Tuples Rows(const v1::Relation::Representative& node) {
    std::vector<Tuples> groups;
    for (const Tuple& row : Rows(node.input())) {
      const auto group = std::ranges::find_if(groups, [&](const Tuples& members) {
        return std::ranges::all_of(node.keys(), [&](const v1::Expression& key) {
          return SameValue(ValueOf(key, row), ValueOf(key, members[0]));
        });
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
    }
    Tuples winners;
    for (const Tuples& members : groups) winners.push_back(Sorted(members, node.order())[0]);
    return winners;
  }

  Tuples Sorted(Tuples rows, const SortKeys& keys) {
    const auto before = [&](const Tuple& x, const Tuple& y) {
      for (const v1::SortKey& key : keys) {
        const v1::Value a = ValueOf(key.value(), x);
        const v1::Value b = ValueOf(key.value(), y);
        if (HasValue(a) != HasValue(b)) {
          return HasValue(b) == (key.nulls() == v1::SortKey::NULLS_FIRST);
        }
        if (!HasValue(a) || SameValue(a, b)) continue;
        return std::is_lt(CompareValues(a, b)) ==
               (key.direction() == v1::SortKey::DIRECTION_ASCENDING);
      }
      return false;
    };
    std::ranges::sort(rows, before);
    EXPECT_TRUE(std::ranges::adjacent_find(rows, std::not_fn(before)) == rows.end())
        << "an accepted order has ties";
    return rows;
  }

  bool IsTrue(const v1::Expression& predicate, const Tuple& row) {
    const v1::Value value = ValueOf(predicate, row);
    EXPECT_TRUE(value.has_boolean()) << "an accepted predicate is neither true nor false";
    return value.boolean();
  }

  v1::Value ValueOf(const v1::Expression& expression, const Tuple& row) {
    const auto is_true = [&](const v1::Expression& operand) { return IsTrue(operand, row); };
    switch (expression.kind_case()) {
      case v1::Expression::kField: {
        const auto binding = row.bindings.find(expression.field().binding());
        if (binding == row.bindings.end()) return {};
        return binding->second->at(expression.field().name());
      }
      case v1::Expression::kParameter:
        return parameters_.at(expression.parameter());
      case v1::Expression::kConstant:
        return expression.constant();
      case v1::Expression::kComparison: {
        const v1::Expression::Comparison& it = expression.comparison();
        return ToValue(Holds(it.op(), ValueOf(it.left(), row), ValueOf(it.right(), row)));
      }
      case v1::Expression::kNegation:
        return ToValue(!is_true(expression.negation()));
      case v1::Expression::kAll:
        return ToValue(std::ranges::all_of(expression.all().operands(), is_true));
      case v1::Expression::kAny:
        return ToValue(std::ranges::any_of(expression.any().operands(), is_true));
      default:
        return {};
    }
  }

  const Tables* tables_;
  Record parameters_;
  std::vector<std::unique_ptr<Record>> projected_;
  size_t sources_seen_ = 0;
};

}  // namespace

std::vector<v1::Row> Interpret(const v1::RunRelationRequest& request, const Tables& tables) {
  const v1::RelationQuery& query = request.query();
  Interpreter interpreter(request, tables);
  std::vector<v1::Row> rows;
  for (const Tuple& tuple : interpreter.Rows(query.root())) {
    v1::Row& row = rows.emplace_back();
    if (const auto result = tuple.bindings.find(query.binding()); result != tuple.bindings.end()) {
      for (const std::string& name : query.fields()) *row.add_values() = result->second->at(name);
    }
    if (request.with_source_rows()) {
      row.mutable_values()->Add(tuple.sources.begin(), tuple.sources.end());
    }
  }
  return rows;
}

}  // namespace inkwell::test
