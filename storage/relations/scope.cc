#include "storage/relations/scope.h"

#include "storage/exact/exact_sql.h"

namespace inkwell::storage::relations {
namespace {

Domain DomainOf(v1::ScalarKind kind) {
  switch (kind) {
    case v1::SCALAR_KIND_BOOL:
      return Domain::kBool;
    case v1::SCALAR_KIND_INT32:
    case v1::SCALAR_KIND_INT64:
      return Domain::kInteger;
    case v1::SCALAR_KIND_DECIMAL:
      return Domain::kDecimal;
    case v1::SCALAR_KIND_STRING:
      return Domain::kString;
    case v1::SCALAR_KIND_DATE:
      return Domain::kDate;
    case v1::SCALAR_KIND_DATE_TIME:
    case v1::SCALAR_KIND_INSTANT:
      return Domain::kInstant;
    default:
      return Domain::kOpaque;
  }
}

}  // namespace

Term Term::Of(v1::Contract contract, Sql value) {
  Term term;
  term.value = std::move(value);
  term.domain = DomainOf(contract.kind());
  term.nullable = contract.nullable();
  term.contract = std::make_shared<const v1::Contract>(std::move(contract));
  return term;
}

const char* Term::collation() const {
  switch (domain) {
    case Domain::kDecimal:
      return exact ? kExactDecimal : "decimal";
    case Domain::kInstant:
      return exact ? kExactInstant : "instant";
    case Domain::kString:
    case Domain::kDate:
      return "BINARY";
    default:
      return "";
  }
}

Sql Term::Collated() const {
  return *collation() == '\0' ? value : Sql{value, " COLLATE ", collation()};
}

Sql OrderBy(std::span<const OrderKey> keys) {
  std::vector<Sql> terms;
  for (const OrderKey& key : keys) {
    const char* nulls = key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    terms.push_back(
        {key.term.Collated(), key.descending ? " DESC" : "", key.term.definite() ? "" : nulls});
  }
  return terms.empty() ? Sql() : Sql{" ORDER BY ", Sql::List(terms, ", ")};
}

void Scope::ForEachTerm(absl::FunctionRef<void(Term&)> visit) {
  for (Binding& binding : bindings) {
    visit(binding.self);
    for (Field& field : binding.fields) visit(field.term);
  }
  for (Origin& origin : origins) {
    for (Term& term : origin.identity) visit(term);
    for (Term& term : origin.stamp) visit(term);
  }
  if (!order) return;
  for (OrderKey& key : *order) visit(key.term);
}

void Scope::Enclose(const std::string& alias) {
  ForEachTerm([&](Term& term) {
    term.value = Sql::Export(alias, term.value);
    term.presence =
        term.optional() || term.stored_presence ? Sql::Export(alias, term.presence) : "1";
    term.column.clear();
  });
  const Sql table = Sql::Derived(alias, std::exchange(select, {}));
  select.from.push_back({.table = table});
  sole_table.reset();
}

}  // namespace inkwell::storage::relations
