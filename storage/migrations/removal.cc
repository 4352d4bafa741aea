#include "storage/migrations/removal.h"

namespace inkwell::storage {

std::vector<Removal> RemovalsIn(const Migrations& plan, int skipped) {
  std::vector<Removal> removals;
  for (int i = skipped; i < plan.size(); ++i) {
    for (const std::string& sql : plan[i].statements()) {
      if (auto removal = RemovalBy(sql)) removals.push_back(*std::move(removal));
    }
  }
  return removals;
}

}  // namespace inkwell::storage
