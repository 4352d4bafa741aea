#include "storage/relations/representative.h"

#include "storage/relations/group_walk.h"

namespace inkwell::storage::relations {
namespace {

void NumberRows(const std::string& alias, std::span<const Term> keys,
                std::span<const OrderKey> order, Scope& scope) {
  std::vector<Sql> partition;
  for (const Term& key : keys) {
    partition.push_back(key.Collated());
    if (key.optional() && key.nullable) partition.push_back(key.presence);
  }
  const Sql number = {"row_number() OVER (PARTITION BY ", Sql::List(partition, ", "),
                      OrderBy(order), ")"};
  scope.Enclose(alias);
  scope.select.where.push_back({Sql::Export(alias, number), " = 1"});
}

}  // namespace

absl::Status KeepFirstOfGroups(Compilation& compilation, std::vector<Term> keys,
                               std::vector<OrderKey> order, Scope& scope) {
  std::erase_if(keys, [](const Term& key) { return key.fixed; });
  std::erase_if(order, [](const OrderKey& key) { return key.term.fixed; });
  scope.order.reset();
  if (keys.empty()) {
    scope.select.tail = {OrderBy(order), " LIMIT 1"};
    scope.Enclose(compilation.NewAlias());
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const bool walked, TryGroupWalk(compilation, keys, order, scope));
  if (!walked) NumberRows(compilation.NewAlias(), keys, order, scope);
  return absl::OkStatus();
}

}  // namespace inkwell::storage::relations
