#include "storage/relations/paging.h"

#include <algorithm>

#include "base/sha256.h"
#include "storage/relations/refusal.h"

namespace inkwell::storage::relations {
namespace {

// Of all that decides which rows there are, and their order.
std::string QueryDigest(const v1::RunRelationRequest& request) {
  constexpr size_t kDigestSize = 24;
  v1::RunRelationRequest same;
  *same.mutable_query() = request.query();
  same.mutable_query()->clear_limit();
  auto& parameters = *same.mutable_parameters() = request.parameters();
  for (v1::Binding& parameter : parameters) {
    if (parameter.name().starts_with('$')) parameter.mutable_name()->erase(0, 1);
  }
  std::sort(parameters.pointer_begin(), parameters.pointer_end(),
            [](const v1::Binding* a, const v1::Binding* b) { return a->name() < b->name(); });
  return Sha256Hex(same.SerializeAsString()).substr(0, kDigestSize);
}

bool FitsKey(const v1::Value& value, const Term& key) {
  if (value.has_null()) return !key.definite();
  std::string scratch;
  const absl::StatusOr<Codec> codec = Codec::For(*key.contract);
  return codec.ok() && codec->Encode(value, scratch).ok();
}

// `rest` says whether a row that ties on this key comes later; without it, none does. The bound
// comes first and alone, so that an index can seek to it.
Sql AfterValue(const OrderKey& key, const Sql& value, const std::optional<Sql>& rest) {
  const Sql term = key.term.Collated();
  Sql after = {term, key.descending ? " < " : " > ", value};
  if (rest) {
    after = {term, key.descending ? " <= " : " >= ", value, " AND (", after, " OR ", *rest, ")"};
  }
  if (key.term.definite() || key.nulls_first) return {"(", after, ")"};
  return {"(", key.term.value, " IS NULL OR ", after, ")"};
}

Sql AfterNull(const OrderKey& key, const std::optional<Sql>& rest) {
  return {"(", key.term.value, key.nulls_first ? " IS NOT NULL OR " : " IS NULL AND ",
          rest.value_or("0"), ")"};
}

}  // namespace

std::string CursorParameter(size_t key) { return absl::StrCat(key, "_after"); }

Sql AfterCursor(std::span<const OrderKey> order, const std::vector<bool>& is_null) {
  std::optional<Sql> rest;
  for (size_t i = order.size(); i-- > 0;) {
    rest = is_null[i] ? AfterNull(order[i], rest)
                      : AfterValue(order[i], Sql::Parameter(CursorParameter(i)), rest);
  }
  return rest.value_or("0");
}

std::string WriteCursor(const v1::RunRelationRequest& request, v1::Row position) {
  position.add_values()->set_text(QueryDigest(request));
  return position.SerializeAsString();
}

absl::StatusOr<v1::Row> ReadCursor(const v1::RunRelationRequest& request,
                                   std::span<const OrderKey> order) {
  constexpr std::string_view kNode = "cursor";
  v1::Row position;
  if (!position.ParseFromString(request.cursor()) || position.values().empty()) {
    return kBadCursor(kNode, "it is not the `next_cursor` of a run");
  }
  if (position.values().rbegin()->text() != QueryDigest(request)) {
    return kBadCursor(kNode, "the cursor is from another query, or from other parameters");
  }
  position.mutable_values()->RemoveLast();
  if (!std::ranges::equal(position.values(), order, FitsKey, {}, &OrderKey::term)) {
    return kBadCursor(kNode, "the cursor does not fit the query's order");
  }
  return position;
}

}  // namespace inkwell::storage::relations
