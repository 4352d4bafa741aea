#include "storage/relations/layout.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "storage/relations/paging.h"

namespace inkwell::storage::relations {
namespace {

// The columns of a statement, under distinct names. The fields are added first, and keep theirs.
class ColumnList {
 public:
  int AddValue(std::string name, const Term& term) {
    v1::Contract contract = *term.contract;
    contract.set_nullable(!term.definite());
    return Add(std::move(name), term.value, std::move(contract));
  }

  int AddPresence(std::string_view of, const Term& term) {
    v1::Contract contract;
    contract.set_kind(v1::SCALAR_KIND_BOOL);
    return Add(absl::StrCat(of, ":present"), term.presence, std::move(contract));
  }

  const std::vector<Sql>& sql() const { return sql_; }
  const std::vector<v1::Contract>& contracts() const { return contracts_; }

 private:
  int Add(std::string name, const Sql& value, v1::Contract contract) {
    while (!names_.insert(name).second) name += '_';
    sql_.push_back({value, " AS ", Sql::Name(name)});
    contract.set_name(std::move(name));
    contracts_.push_back(std::move(contract));
    return static_cast<int>(sql_.size()) - 1;
  }

  absl::flat_hash_set<std::string> names_;
  std::vector<Sql> sql_;
  std::vector<v1::Contract> contracts_;
};

void LayOutResult(const Binding& result, ColumnList& columns, Layout& layout) {
  for (const Field& field : result.fields) {
    layout.fields.push_back({.value = columns.AddValue(field.name, field.term)});
  }
  for (size_t i = 0; i < result.fields.size(); ++i) {
    const Term& term = result.fields[i].term;
    Layout::ResultField& field = layout.fields[i];
    field.nullable = term.nullable;
    field.optional = term.own_optional || std::ranges::any_of(term.left_joins, [&](JoinId join) {
                       return !std::ranges::contains(result.self.left_joins, join);
                     });
    if (field.optional || term.stored_presence) {
      field.presence = columns.AddPresence(result.fields[i].name, term);
    }
  }
  if (result.self.optional())
    layout.binding_presence = columns.AddPresence(result.name, result.self);
}

void LayOutOrigin(const Origin& origin, bool source_rows, ColumnList& columns, Layout& layout) {
  if (origin.mapping) {
    layout.stamps.push_back({origin.mapping,
                             columns.AddValue(origin.binding + ":graph", origin.stamp[0]),
                             columns.AddValue(origin.binding + ":shape", origin.stamp[1])});
  }
  if (!source_rows) return;
  Layout::SourceRow row{.binding = origin.binding};
  for (const Term& term : origin.identity) {
    row.identity.push_back(columns.AddValue(absl::StrCat(origin.binding, ":", term.id), term));
  }
  layout.source_rows.push_back(std::move(row));
}

// A parameter that only an unselected field uses is still the caller's to bind, so it is mentioned.
absl::StatusOr<WrittenSql> WriteWithParameters(std::span<const Sql> columns, Select select,
                                               std::span<const v1::Contract> parameters) {
  ABSL_ASSIGN_OR_RETURN(WrittenSql written, WriteSelect(columns, select));
  const size_t conditions = select.where.size();
  for (const v1::Contract& parameter : parameters) {
    if (written.parameters.contains(parameter.name())) continue;
    select.where.push_back({Sql::Parameter(parameter.name()), " IS NOT NULL"});
  }
  if (select.where.size() == conditions) return written;
  return WriteSelect(columns, select);
}

}  // namespace

absl::StatusOr<Layout> Layout::Of(const CompiledQuery& query, const Variant& variant) {
  const Scope& scope = query.scope;
  Layout layout;
  ColumnList columns;
  LayOutResult(scope.bindings[0], columns, layout);
  for (const Origin& origin : scope.origins) {
    LayOutOrigin(origin, variant.source_rows, columns, layout);
  }

  const std::span<const OrderKey> order = query.order();
  Select select = scope.select;
  select.tail = OrderBy(order);
  if (variant.cursor_nulls) select.where.push_back(AfterCursor(order, *variant.cursor_nulls));
  if (query.limit > 0) {
    v1::Value limit;
    limit.set_integer(int64_t{query.limit} + (variant.pages ? 1 : 0));
    select.tail = {select.tail, " LIMIT ", Sql::Constant(limit)};
    for (size_t i = 0; variant.pages && i < order.size(); ++i) {
      layout.sort_keys.push_back(columns.AddValue(absl::StrCat("order:", i), order[i].term));
    }
  }

  ABSL_ASSIGN_OR_RETURN(WrittenSql written,
                        WriteWithParameters(columns.sql(), std::move(select), query.parameters));
  v1::Template& definition = written.definition;
  definition.mutable_parameters()->Add(query.parameters.begin(), query.parameters.end());
  definition.mutable_columns()->Add(columns.contracts().begin(), columns.contracts().end());
  ABSL_ASSIGN_OR_RETURN(layout.statement, StoredTemplate::From(std::move(definition)));
  return layout;
}

}  // namespace inkwell::storage::relations
