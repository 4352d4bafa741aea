#pragma once

#include <absl/container/flat_hash_set.h>

#include "storage/relations/scope.h"

namespace inkwell::storage::relations {

// What the outcome of a predicate proves about fields.
class Facts {
 public:
  // From `a == b` being true, or false.
  static Facts OfEqual(const Term& a, const Term& b);
  static Facts OfUnequal(const Term& a, const Term& b);

  void Add(const Facts& more);
  void Refine(Term& term) const;

  // The pairs of plain fields that are equal.
  const Equalities& equalities() const { return equalities_; }

 private:
  void LearnEqual(const Term& field, const Term& other);
  void LearnUnequal(const Term& field, const Term& other);
  void LearnPresent(const Term& field);

  absl::flat_hash_set<FieldId> present_;
  absl::flat_hash_set<FieldId> not_null_;
  absl::flat_hash_set<FieldId> fixed_;
  absl::flat_hash_set<JoinId> matched_;
  Equalities equalities_;
};

}  // namespace inkwell::storage::relations
