#include "storage/relations/unique_keys.h"

#include <algorithm>

#include "storage/relations/refusal.h"

namespace inkwell::storage::relations {

void UniqueKeys::Add(FieldIds key) {
  keys_.push_back(std::move(key));
  KeepSmallest();
}

bool UniqueKeys::CoveredBy(FieldIds fields) const {
  Normalise(fields);
  return std::ranges::any_of(
      keys_, [&](const FieldIds& key) { return std::ranges::includes(fields, key); });
}

UniqueKeys UniqueKeys::OfJoin(const UniqueKeys& left, const UniqueKeys& right, bool inner,
                              const Equalities& across, const Equalities& within) {
  FieldIds left_fields;
  FieldIds right_fields;
  for (const auto& [of_left, of_right] : across) {
    left_fields.push_back(of_left);
    right_fields.push_back(of_right);
  }
  UniqueKeys joined;
  std::vector<FieldIds>& keys = joined.keys_;
  if (right.CoveredBy(right_fields)) keys = left.keys_;
  if (inner && left.CoveredBy(left_fields)) {
    keys.insert(keys.end(), right.keys_.begin(), right.keys_.end());
  }
  for (const FieldIds& left_key : left.keys_) {
    for (const FieldIds& right_key : right.keys_) {
      FieldIds& both = keys.emplace_back(left_key);
      both.insert(both.end(), right_key.begin(), right_key.end());
    }
  }
  joined.equal_to_ = left.equal_to_;
  joined.equal_to_.insert(right.equal_to_.begin(), right.equal_to_.end());
  if (inner) {
    joined.Equate(across);
    joined.Equate(within);
  }
  joined.KeepSmallest();
  return joined;
}

FieldId UniqueKeys::StandIn(FieldId field) const {
  for (auto next = equal_to_.find(field); next != equal_to_.end(); next = equal_to_.find(field)) {
    field = next->second;
  }
  return field;
}

void UniqueKeys::Equate(const Equalities& equalities) {
  for (const auto& [a, b] : equalities) {
    const FieldId from = StandIn(a);
    const FieldId to = StandIn(b);
    if (from != to) equal_to_[from] = to;
  }
}

void UniqueKeys::Normalise(FieldIds& fields) const {
  for (FieldId& field : fields) field = StandIn(field);
  std::ranges::sort(fields);
  fields.erase(std::ranges::unique(fields).begin(), fields.end());
}

void UniqueKeys::KeepSmallest() {
  std::vector<FieldIds> candidates = std::exchange(keys_, {});
  for (FieldIds& key : candidates) Normalise(key);
  std::ranges::stable_sort(candidates, {}, &FieldIds::size);
  for (FieldIds& key : candidates) {
    if (keys_.size() == kMaxUniqueKeys) return;
    if (!CoveredBy(key)) keys_.push_back(std::move(key));
  }
}

}  // namespace inkwell::storage::relations
