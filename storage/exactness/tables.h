// What the analysis needs to know of the schema.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/exact/exact_sql.h"

namespace inkwell::storage::exactness {

// With SQLite's own letters.
enum class Affinity : char {
  kBlob = 'A',
  kText = 'B',
  kNumeric = 'C',
  kInteger = 'D',
  kReal = 'E',
};

inline bool MakesNumbers(Affinity affinity) { return affinity >= Affinity::kNumeric; }

struct ColumnType {
  std::string FullName() const { return table + "." + name; }

  std::string table;
  std::string name;
  int index = 0;
  std::string declared_type;
  Affinity affinity = Affinity::kBlob;
  bool stored = true;
  ExactKind declared_exact = ExactKind::kNone;  // By its collation.
  ExactKind exact = ExactKind::kNone;           // The same, if it also keeps text as text.
};

struct TableType {
  std::vector<ColumnType> columns;
  bool has_exact_columns = false;
};

// A table or an index, as it is stored.
struct Btree {
  std::shared_ptr<const TableType> table;
  bool holds_rows = false;
  std::vector<const ColumnType*> fields;  // Of its records. Null for a rowid or an expression.
};

// Those that one statement uses.
struct Tables {
  absl::flat_hash_map<int, std::shared_ptr<const Btree>> by_root_page;
  absl::flat_hash_map<std::string, std::shared_ptr<const TableType>> by_trigger;
};

}  // namespace inkwell::storage::exactness
