#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <utility>
#include <vector>

namespace inkwell::storage::relations {

// Names the values of one field. A projection of the field has the same.
using FieldId = int;
using FieldIds = std::vector<FieldId>;
using Equalities = std::vector<std::pair<FieldId, FieldId>>;

// The sets of fields that are proved to tell a relation's rows apart. Only the smallest few are
// kept, so a join of joins takes no exponential time; forgetting one can only cause a refusal.
class UniqueKeys {
 public:
  void Add(FieldIds key);
  bool CoveredBy(FieldIds fields) const;

  // Of a join. `across` pairs a left field with a right one, and `within` two of one side.
  static UniqueKeys OfJoin(const UniqueKeys& left, const UniqueKeys& right, bool inner,
                           const Equalities& across, const Equalities& within);

 private:
  FieldId StandIn(FieldId field) const;
  void Equate(const Equalities& equalities);
  void Normalise(FieldIds& fields) const;
  void KeepSmallest();

  std::vector<FieldIds> keys_;  // Normalised, and none includes another.
  absl::flat_hash_map<FieldId, FieldId> equal_to_;
};

}  // namespace inkwell::storage::relations
