#pragma once

#include <string_view>

#include "storage/exactness/origins.h"
#include "storage/exactness/verdict.h"

namespace inkwell::storage::exactness {

// The refusal of an exact value that would be compared by its characters. `what` names it.
absl::Status ComparedAsText(std::string_view what, ExactKind kind);

// The rules for each use of a value. A use of an exact value may be a fault, and a use of a
// parameter adds to its rule.
class Uses {
 public:
  explicit Uses(Verdict& verdict) : verdict_(verdict) {}

  // `how` is what computes, and `twin` is its exact counterpart, if it has one.
  void Compute(const Origins& origins, std::string_view how, std::string_view twin);
  void MakeNumber(const Origins& origins);
  void CastToNumeric(const Origins& origins);
  void Compare(const Origins& a, const Origins& b, std::string_view collation,
               Affinity affinity = Affinity::kBlob);
  void Store(const Origins& origins, const ColumnType& column);

 private:
  void CompareOneWay(const Origins& ours, const Origins& others, ExactKind collated_as,
                     bool numbers_become_text);
  void Meet(const Origin& exact, const Origin& other, bool numbers_become_text);
  void StoreExactly(const Origin& origin, const ColumnType& column);
  ParameterRule* RuleOf(const Origin& origin) const;
  void Refuse(absl::Status fault);
  void RefuseComparison(absl::Status fault);

  Verdict& verdict_;
};

}  // namespace inkwell::storage::exactness
