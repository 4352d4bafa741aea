#include "storage/relations/guards.h"

namespace inkwell::storage::relations {

Facts Facts::OfEqual(const Term& a, const Term& b) {
  Facts facts;
  facts.LearnEqual(a, b);
  facts.LearnEqual(b, a);
  if (a.id != 0 && b.id != 0) facts.equalities_.emplace_back(a.id, b.id);
  return facts;
}

Facts Facts::OfUnequal(const Term& a, const Term& b) {
  Facts facts;
  facts.LearnUnequal(a, b);
  facts.LearnUnequal(b, a);
  return facts;
}

void Facts::Add(const Facts& more) {
  present_.insert(more.present_.begin(), more.present_.end());
  not_null_.insert(more.not_null_.begin(), more.not_null_.end());
  fixed_.insert(more.fixed_.begin(), more.fixed_.end());
  matched_.insert(more.matched_.begin(), more.matched_.end());
  equalities_.insert(equalities_.end(), more.equalities_.begin(), more.equalities_.end());
}

void Facts::Refine(Term& term) const {
  if (present_.contains(term.id)) {
    term.own_optional = false;
    term.left_joins.clear();
  }
  std::erase_if(term.left_joins, [&](JoinId join) { return matched_.contains(join); });
  if (not_null_.contains(term.id)) term.nullable = false;
  if (fixed_.contains(term.id)) term.fixed = true;
}

void Facts::LearnEqual(const Term& field, const Term& other) {
  if (field.id == 0) return;
  if (!other.optional()) LearnPresent(field);
  if (other.definite()) not_null_.insert(field.id);
  if (other.fixed) fixed_.insert(field.id);
}

void Facts::LearnUnequal(const Term& field, const Term& other) {
  if (field.id == 0 || other.domain != Domain::kNoValue) return;
  const bool other_is_null = !other.optional();
  const bool other_is_missing = !other.nullable;
  if (other_is_missing) LearnPresent(field);
  if (other_is_null && !field.optional()) not_null_.insert(field.id);
}

void Facts::LearnPresent(const Term& field) {
  present_.insert(field.id);
  if (!field.own_optional) matched_.insert(field.left_joins.begin(), field.left_joins.end());
}

}  // namespace inkwell::storage::relations
