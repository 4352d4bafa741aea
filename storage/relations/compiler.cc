#include "storage/relations/compiler.h"

#include <algorithm>
#include <iterator>

#include "storage/relations/declarations.h"
#include "storage/relations/expressions.h"
#include "storage/relations/representative.h"

namespace inkwell::storage::relations {
namespace {

using SortKeys = google::protobuf::RepeatedPtrField<v1::SortKey>;

template <typename T>
void MoveTo(std::vector<T>& to, std::vector<T>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

absl::Status CheckKeyCount(int count, std::string_view path) {
  if (count <= kMaxKeys) return absl::OkStatus();
  return kOverLimit(path, "a list has at most ", kMaxKeys, " keys");
}

// Compiles the sort keys in the field `list`, and checks that with `fields` they exclude ties.
absl::StatusOr<std::vector<OrderKey>> TotalOrder(ExpressionCompiler& expressions,
                                                 const Scope& scope, const SortKeys& keys,
                                                 FieldIds fields, const std::string& path,
                                                 std::string_view list) {
  ABSL_RETURN_IF_ERROR(CheckKeyCount(keys.size(), path));
  std::vector<OrderKey> order;
  for (int i = 0; i < keys.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(OrderKey key, expressions.SortKey(keys[i], Element(path, list, i)));
    fields.push_back(key.term.id);
    order.push_back(std::move(key));
  }
  if (!scope.unique_keys.CoveredBy(std::move(fields))) {
    return kTiesPossible(path, "two rows could tie; sort also by a unique key, such as the ",
                         "identity of each source");
  }
  return order;
}

// Makes `right` a subquery, whose fields are all missing where the left join `join` has no match.
// The join's own predicate sees them through `seen`, as they are in a row that matches.
void EncloseRightSide(const std::string& alias, JoinId join, Scope& right,
                      std::vector<Binding>& seen) {
  right.Enclose(alias);
  seen.insert(seen.end(), right.bindings.begin(), right.bindings.end());
  const Sql matched = {"(", Sql::Export(alias, "1"), " IS NOT NULL)"};
  right.ForEachTerm([&](Term& term) {
    term.presence = term.optional() || term.stored_presence
                        ? Sql{"CASE WHEN ", matched, " THEN ", term.presence, " ELSE 0 END"}
                        : matched;
    term.left_joins.push_back(join);
    term.fixed = false;
  });
}

class TreeCompiler {
 public:
  explicit TreeCompiler(Compilation& compilation) : compilation_(compilation) {}

  absl::StatusOr<Scope> Compile(const v1::Relation& node, const std::string& path, int depth) {
    ABSL_RETURN_IF_ERROR(compilation_.Visit(path, depth));
    switch (node.node_case()) {
      case v1::Relation::kSource:
        return DeclareSource(compilation_, node.source(), path + ".source");
      case v1::Relation::kFilter:
        return Filter(node.filter(), path + ".filter", depth);
      case v1::Relation::kProject:
        return Project(node.project(), path + ".project", depth);
      case v1::Relation::kJoin:
        return Join(node.join(), path + ".join", depth);
      case v1::Relation::kRepresentative:
        return Representative(node.representative(), path + ".representative", depth);
      case v1::Relation::kOrder:
        return Order(node.order(), path + ".order", depth);
      case v1::Relation::NODE_NOT_SET:
        break;
    }
    return kBadNode(path, "the relation is unset or unknown");
  }

 private:
  absl::StatusOr<Scope> Filter(const v1::Relation::Filter& node, const std::string& path,
                               int depth) {
    ABSL_ASSIGN_OR_RETURN(Scope scope, Compile(node.input(), path + ".input", depth + 1));
    ExpressionCompiler expressions(compilation_, scope.bindings, depth);
    ABSL_ASSIGN_OR_RETURN(const Typed predicate,
                          expressions.Predicate(node.predicate(), path + ".predicate"));
    scope.select.where.push_back(predicate.term.value);
    scope.ForEachTerm([&](Term& term) { predicate.if_true.Refine(term); });
    return scope;
  }

  absl::StatusOr<Scope> Project(const v1::Relation::Project& node, const std::string& path,
                                int depth) {
    ABSL_ASSIGN_OR_RETURN(Scope scope, Compile(node.input(), path + ".input", depth + 1));
    if (!IsName(node.binding()) || node.fields().empty()) {
      return kInconsistent(path, "a projection needs a `binding` and `fields`");
    }
    ExpressionCompiler expressions(compilation_, scope.bindings, depth);
    Binding binding{.name = node.binding()};
    for (int i = 0; i < node.fields_size(); ++i) {
      const std::string& name = node.fields(i).name();
      const std::string at = Element(path, "fields", i);
      if (!IsName(name) || std::ranges::contains(binding.fields, name, &Field::name)) {
        return kInconsistent(at, "each field needs a name of its own");
      }
      ABSL_ASSIGN_OR_RETURN(Term term, expressions.Value(node.fields(i).value(), at + ".value"));
      if (term.id == 0) term.id = compilation_.NewId();
      binding.fields.push_back({name, std::move(term)});
    }
    scope.bindings.clear();
    scope.bindings.push_back(std::move(binding));
    return scope;
  }

  // An inner join is the tables of both sides under one WHERE, which SQLite orders as it likes.
  absl::StatusOr<Scope> Join(const v1::Relation::Join& node, const std::string& path, int depth) {
    if (!v1::Relation::Join::Kind_IsValid(node.kind())) return kBadJoin(path, "unknown `kind`");
    const bool inner = node.kind() != v1::Relation::Join::KIND_LEFT;
    ABSL_ASSIGN_OR_RETURN(Scope scope, Compile(node.left(), path + ".left", depth + 1));
    const FieldId last_of_left = compilation_.last_id;
    ABSL_ASSIGN_OR_RETURN(Scope right, Compile(node.right(), path + ".right", depth + 1));
    for (const Binding& binding : right.bindings) {
      if (std::ranges::contains(scope.bindings, binding.name, &Binding::name)) {
        return kBadJoin(path, "both sides have the binding ", Quoted(binding.name));
      }
    }

    std::vector<Binding> seen = scope.bindings;
    if (inner) {
      seen.insert(seen.end(), right.bindings.begin(), right.bindings.end());
    } else {
      EncloseRightSide(compilation_.NewAlias(), compilation_.NewId(), right, seen);
    }
    ExpressionCompiler expressions(compilation_, seen, depth);
    ABSL_ASSIGN_OR_RETURN(const Typed predicate,
                          expressions.Predicate(node.predicate(), path + ".predicate"));
    if (inner) {
      right.select.where.push_back(predicate.term.value);
    } else {
      right.select.from[0].left_join_on = predicate.term.value;
    }

    Equalities across;
    Equalities within;
    for (const auto& [a, b] : predicate.if_true.equalities()) {
      ((a <= last_of_left) == (b <= last_of_left) ? within : across)
          .emplace_back(std::minmax(a, b));
    }
    scope.unique_keys =
        UniqueKeys::OfJoin(scope.unique_keys, right.unique_keys, inner, across, within);
    MoveTo(scope.select.from, right.select.from);
    MoveTo(scope.select.where, right.select.where);
    MoveTo(scope.bindings, right.bindings);
    MoveTo(scope.origins, right.origins);
    scope.sole_table.reset();
    scope.order.reset();
    return scope;
  }

  absl::StatusOr<Scope> Representative(const v1::Relation::Representative& node,
                                       const std::string& path, int depth) {
    ABSL_ASSIGN_OR_RETURN(Scope scope, Compile(node.input(), path + ".input", depth + 1));
    ABSL_RETURN_IF_ERROR(CheckKeyCount(node.keys_size(), path));
    ExpressionCompiler expressions(compilation_, scope.bindings, depth);
    std::vector<Term> keys;
    FieldIds fields;
    bool become_unique = true;
    for (int i = 0; i < node.keys_size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(Term key, expressions.GroupKey(node.keys(i), Element(path, "keys", i)));
      // A sort cannot tell the group of null from that of missing.
      become_unique &= key.id != 0 && !(key.optional() && key.nullable);
      fields.push_back(key.id);
      keys.push_back(std::move(key));
    }
    ABSL_ASSIGN_OR_RETURN(std::vector<OrderKey> order,
                          TotalOrder(expressions, scope, node.order(), fields, path, "order"));
    ABSL_RETURN_IF_ERROR(KeepFirstOfGroups(compilation_, std::move(keys), std::move(order), scope));
    if (become_unique) scope.unique_keys.Add(std::move(fields));
    return scope;
  }

  absl::StatusOr<Scope> Order(const v1::Relation::Order& node, const std::string& path, int depth) {
    ABSL_ASSIGN_OR_RETURN(Scope scope, Compile(node.input(), path + ".input", depth + 1));
    ExpressionCompiler expressions(compilation_, scope.bindings, depth);
    ABSL_ASSIGN_OR_RETURN(scope.order,
                          TotalOrder(expressions, scope, node.keys(), {}, path, "keys"));
    return scope;
  }

  Compilation& compilation_;
};

absl::StatusOr<Binding> ResultBinding(const v1::RelationQuery& query, const Scope& scope) {
  if (query.binding().empty() && scope.bindings.size() > 1) {
    return kBadTerminal("binding", "several bindings are visible; name one, or project");
  }
  const auto whole = query.binding().empty()
                         ? scope.bindings.begin()
                         : std::ranges::find(scope.bindings, query.binding(), &Binding::name);
  if (whole == scope.bindings.end()) {
    return kBadTerminal("binding", "no visible binding is named ", Quoted(query.binding()));
  }
  if (query.fields().empty()) return *whole;
  Binding result{.name = whole->name, .self = whole->self};
  for (int i = 0; i < query.fields_size(); ++i) {
    const std::string& name = query.fields(i);
    const auto field = std::ranges::find(whole->fields, name, &Field::name);
    if (field == whole->fields.end() || std::ranges::contains(result.fields, name, &Field::name)) {
      return kBadTerminal(Element("", "fields", i), Quoted(name),
                          " is no field of the result, or is named twice");
    }
    result.fields.push_back(*field);
  }
  return result;
}

}  // namespace

absl::StatusOr<CompiledQuery> CompileQuery(Connection& connection, const v1::RelationQuery& query) {
  if (query.ByteSizeLong() > kMaxQuerySize) {
    return kOverLimit(kWholeQuery, "a query has at most ", kMaxQuerySize, " bytes");
  }
  Compilation compilation{.connection = connection};
  ABSL_RETURN_IF_ERROR(DeclareParameters(compilation, query));
  CompiledQuery compiled{.limit = query.limit()};
  ABSL_ASSIGN_OR_RETURN(compiled.scope, TreeCompiler(compilation).Compile(query.root(), "root", 1));
  ABSL_ASSIGN_OR_RETURN(Binding result, ResultBinding(query, compiled.scope));
  compiled.scope.bindings.clear();
  compiled.scope.bindings.push_back(std::move(result));
  if (query.limit() > 0 && !compiled.scope.order) {
    return kTiesPossible("limit", "a limit needs an order, after any join or representative");
  }
  for (const v1::Contract& parameter : query.parameters()) {
    if (compilation.parameters.at(parameter.name()).used) compiled.parameters.push_back(parameter);
  }
  compiled.dependencies = std::move(compilation.dependencies);
  return compiled;
}

}  // namespace inkwell::storage::relations
