#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "storage/exactness/bytecode.h"
#include "storage/exactness/tables.h"

namespace inkwell::storage::exactness {

// One place from which a value may have come, unchanged but for a conversion.
struct Origin {
  enum class Type : char {
    kUnknown,
    kNull,
    kInteger,
    kReal,     // Or perhaps an integer.
    kNumeric,  // A column that keeps numbers as numbers, and other text as text.
    kText,
    kExact,
    kParameter,
  };

  // What has happened to the value on its way.
  struct Conversions {
    bool cast_to_text = false;
    bool to_text = false;  // By a cast or an affinity.
    bool to_number = false;
  };

  // For a message: "the column price.close" or "the result of decimal_sum()".
  std::string Name() const;
  bool IsExact(ExactKind kind) const { return type == Type::kExact && exact == kind; }

  Type type = Type::kUnknown;
  ExactKind exact = ExactKind::kNone;
  const ColumnType* column = nullptr;
  const Instruction* source = nullptr;  // The literal, parameter or function, if it is one.
  Conversions conversions;
};

using Origins = std::vector<Origin>;

// Follows values back through registers, sorters and temporary tables.
class Tracer {
 public:
  // One value that the program stores in a table.
  struct Store {
    const ColumnType* column;
    int address;  // Where the register holds it.
    int reg;
  };

  // `trigger_table` is that of the trigger whose program this is, if any.
  Tracer(const Bytecode& code, const Tables& tables, const TableType* trigger_table);

  // Of what the instruction at `address` finds in a register. A value that is about to be stored
  // counts as its column's, as it does for a CHECK.
  Origins OfRegister(int address, int reg) const;
  // Of one field of the records that a cursor has, or that a register holds.
  Origins OfField(int address, int cursor, int field) const;
  Origins OfRecordField(int address, int reg, int field) const;

  const std::vector<Store>& stores() const { return stores_; }
  // Of the value before it became its column's.
  Origins OfStore(const Store& store) const;

 private:
  class Search;

  struct NewValue {
    const ColumnType* column;
    int from_address;
  };

  const Btree* BtreeOf(const Instruction* opener) const;
  void FindStores(int address);

  const Bytecode& code_;
  const Tables& tables_;
  const TableType* const trigger_table_;
  std::vector<Store> stores_;
  absl::flat_hash_map<int, NewValue> new_values_;  // By register.
};

}  // namespace inkwell::storage::exactness
