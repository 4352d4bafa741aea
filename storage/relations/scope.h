// What the compiler knows of a relation, and the SQL that gives its rows.
#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inkwell/v1/value.pb.h"
#include "storage/entities/mapping.h"
#include "storage/relations/sql.h"
#include "storage/relations/unique_keys.h"

namespace inkwell::storage::relations {

// How values are compared.
enum class Domain {
  kOpaque,   // Not at all.
  kNoValue,  // The null and missing constants, which fit any other.
  kBool,
  kInteger,
  kDecimal,
  kString,
  kDate,
  kInstant,
};

using JoinId = int;

// A field or an expression.
struct Term {
  static Term Of(v1::Contract contract, Sql value);

  bool optional() const { return own_optional || !left_joins.empty(); }
  bool definite() const { return !optional() && !nullable; }
  // 0 or 1.
  Sql Presence() const { return optional() ? presence : "1"; }
  // The value with the collation of its domain.
  Sql Collated() const;
  // Empty for a number.
  const char* collation() const;

  Sql value;  // NULL if it is null or missing.
  Sql presence = "1";
  std::shared_ptr<const v1::Contract> contract;  // But for its name and `nullable`.
  Domain domain = Domain::kOpaque;
  FieldId id = 0;      // 0 unless it is a plain field.
  std::string column;  // Set while `value` is just this column of a table.

  bool nullable = false;
  bool own_optional = false;
  std::vector<JoinId> left_joins;  // It is missing unless all of these have matched.
  bool stored_presence = false;    // `presence` reads a column, which a result must check.
  bool ascii = false;
  bool exact = false;  // It comes from an exact column, whose index needs that collation.
  bool fixed = false;  // Equal in all rows.
};

struct Field {
  std::string name;
  Term term;
};

struct Binding {
  std::string name;
  std::vector<Field> fields;
  Term self;  // Missing where the binding is absent; it has no value.
};

struct OrderKey {
  Term term;
  bool descending = false;
  bool nulls_first = false;
};

// " ORDER BY ...", or nothing without keys.
Sql OrderBy(std::span<const OrderKey> keys);

// The row of one source that has contributed.
struct Origin {
  std::string binding;
  std::vector<Term> identity;
  std::shared_ptr<const Mapping> mapping;  // For an entity type,
  std::vector<Term> stamp;                 // with its row's graph and shape.
};

struct Scope {
  // While the rows are some of the rows of one table.
  struct SoleTable {
    std::string name;
    std::string alias;
  };

  void ForEachTerm(absl::FunctionRef<void(Term&)> visit);
  // Makes `select` the subquery `alias` of a new one.
  void Enclose(const std::string& alias);

  Select select;
  std::optional<SoleTable> sole_table;
  std::vector<Binding> bindings;
  std::vector<Origin> origins;
  UniqueKeys unique_keys;
  std::optional<std::vector<OrderKey>> order;
};

}  // namespace inkwell::storage::relations
