#include "storage/exactness/origins.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "storage/exactness/functions.h"

namespace inkwell::storage::exactness {
namespace {

using Type = Origin::Type;

constexpr int kNoField = -1;
constexpr int kNoRegister = -1;

Type TypeOfColumn(const ColumnType& column) {
  if (column.exact != ExactKind::kNone) return Type::kExact;
  switch (column.affinity) {
    case Affinity::kText:
      return Type::kText;
    case Affinity::kInteger:
      return Type::kInteger;
    case Affinity::kReal:
      return Type::kReal;
    case Affinity::kNumeric:
      return Type::kNumeric;
    default:
      return Type::kUnknown;
  }
}

}  // namespace

// What is being looked for, and what lies between it and its use.
struct Quest {
  // SQLite may keep one record inside another.
  Quest Into(int next) const {
    Quest inner = *this;
    inner.outer_field = std::exchange(inner.field, next);
    return inner;
  }
  Quest OutOfRecord() const {
    Quest outer = *this;
    outer.field = std::exchange(outer.outer_field, kNoField);
    return outer;
  }
  Quest Through(std::string_view affinities, int index) const {
    Quest converted = *this;
    if (index >= std::ssize(affinities)) return converted;
    const auto affinity = static_cast<Affinity>(affinities[index]);
    converted.conversions.to_text |= affinity == Affinity::kText;
    converted.conversions.to_number |= MakesNumbers(affinity);
    return converted;
  }
  Quest AsOperand() const {
    Quest operand = *this;
    operand.computed = true;
    return operand;
  }

  auto Key() const {
    return std::tuple(field, outer_field, computed, conversions.cast_to_text, conversions.to_text,
                      conversions.to_number);
  }

  int field = kNoField;  // Of the record in the register.
  int outer_field = kNoField;
  bool computed = false;  // It is an operand, and only the type of the result is wanted.
  Origin::Conversions conversions;
};

std::string Origin::Name() const {
  if (column != nullptr) return absl::StrCat("the column ", column->FullName());
  return absl::StrCat("the result of ", source->function(), "()");
}

class Tracer::Search {
 public:
  explicit Search(const Tracer& tracer, int stored_register = kNoRegister)
      : tracer_(tracer), code_(tracer.code_), stored_register_(stored_register) {}

  Search& Register(int address, int reg, const Quest& quest) {
    const auto new_value = tracer_.new_values_.find(reg);
    if (new_value != tracer_.new_values_.end() && reg != stored_register_ &&
        address >= new_value->second.from_address) {
      FoundColumn(new_value->second.column, quest);
      return *this;
    }
    for (const int writer : code_.WritersSeenAt(address, reg)) {
      if (visited_.emplace(writer, reg, quest.Key()).second)
        pending_.push_back({writer, reg, quest});
    }
    return *this;
  }

  // A field of the cursor's current record.
  Search& Cursor(int address, int cursor, const Quest& quest) {
    const Instruction* const opener = code_.OpenerOf(cursor, address);
    if (opener == nullptr || opener->op == Op::kOpenStored) {
      const Btree* const btree = tracer_.BtreeOf(opener);
      const bool known =
          btree != nullptr && quest.field >= 0 && quest.field < std::ssize(btree->fields);
      FoundColumn(known ? btree->fields[quest.field] : nullptr, quest);
    } else if (opener->op == Op::kOpenPseudo) {
      Register(address, opener->p2, quest);
    } else {
      for (const int insert : code_.InsertsInto(*opener)) Register(insert, code_[insert].p2, quest);
    }
    return *this;
  }

  Origins Run() {
    while (!pending_.empty()) {
      const Write write = pending_.back();
      pending_.pop_back();
      Follow(write);
    }
    return std::move(found_);
  }

 private:
  struct Write {
    int address;
    int reg;
    Quest quest;
  };

  void Found(Origin origin, const Quest& quest) {
    if (quest.computed && origin.type != Type::kNull) {
      origin = {origin.type == Type::kInteger ? Type::kInteger : Type::kReal};
    }
    origin.conversions = quest.conversions;
    found_.push_back(origin);
  }

  void FoundColumn(const ColumnType* column, const Quest& quest) {
    Found(column == nullptr ? Origin() : Origin{TypeOfColumn(*column), column->exact, column},
          quest);
  }

  void Follow(const Write& write) {
    const auto& [address, reg, quest] = write;
    const Instruction& at = code_[address];
    switch (at.op) {
      case Op::kNull:
        return Found({Type::kNull}, quest);
      case Op::kInteger:
      case Op::kBitNot:
        return Found({Type::kInteger}, quest);
      case Op::kReal:
        return Found({.type = Type::kReal, .source = &at}, quest);
      case Op::kString:
        return Found({.type = Type::kText, .source = &at}, quest);
      case Op::kConcat:
        return Found({Type::kText}, quest);
      case Op::kVariable:
        return Found({.type = Type::kParameter, .source = &at}, quest);
      case Op::kTriggerColumn:
        return FoundColumn(TriggerColumn(at.p4), quest);
      case Op::kCopy:
        Register(address, at.p1 + (reg - at.p2), quest);
        return;
      case Op::kArithmetic:
        Register(address, at.p1, quest.AsOperand()).Register(address, at.p2, quest.AsOperand());
        return;
      case Op::kCast:
        return FollowCast(write);
      case Op::kAffinity:
        Register(address, reg, quest.Through(at.p4, reg - at.p1));
        return;
      case Op::kColumn:
        Cursor(address, at.p1, quest.Into(at.p2));
        return;
      case Op::kRowOfCursor:
        Cursor(address, at.p1, quest);
        return;
      case Op::kMakeRecord:
        if (quest.field == kNoField || quest.field >= at.p2) return Found({}, quest);
        Register(address, at.p1 + quest.field, quest.OutOfRecord().Through(at.p4, quest.field));
        return;
      case Op::kFunction:
      case Op::kAggregateStep:
      case Op::kAggregateResult:
        return FollowFunction(write);
      default:
        return Found({}, quest);
    }
  }

  void FollowCast(Write write) {
    const auto affinity = static_cast<Affinity>(code_[write.address].p2);
    if (affinity == Affinity::kText) {
      write.quest.conversions.cast_to_text = write.quest.conversions.to_text = true;
      Register(write.address, write.reg, write.quest);
    } else {
      Found({affinity == Affinity::kInteger ? Type::kInteger
             : MakesNumbers(affinity)       ? Type::kReal
                                            : Type::kUnknown},
            write.quest);
    }
  }

  void FollowFunction(const Write& write) {
    using enum FunctionTraits::Result;
    const auto& [address, reg, quest] = write;
    const Instruction& call = code_[address];
    if (const ExactKind kind = ResultOfFunction(call.function()); kind != ExactKind::kNone) {
      return Found({.type = Type::kExact, .exact = kind, .source = &call}, quest);
    }
    const FunctionTraits::Result result = FunctionTraits::Of(call.function()).result;
    if (result == kText) return Found({Type::kText}, quest);
    if (result == kInteger) return Found({Type::kInteger}, quest);
    if (result == kReal) return Found({Type::kReal}, quest);
    if (result == kUnknown) return Found({}, quest);
    if (call.op == Op::kAggregateResult) return (void)Register(address, call.p1, quest);
    for (int i = 0; i < (result == kFirstArgument ? 1 : call.arguments); ++i) {
      Register(address, call.p2 + i, result == kAsArithmetic ? quest.AsOperand() : quest);
    }
  }

  const ColumnType* TriggerColumn(std::string_view name) const {
    if (tracer_.trigger_table_ == nullptr) return nullptr;
    for (const ColumnType& column : tracer_.trigger_table_->columns) {
      if (column.name == name) return &column;
    }
    return nullptr;
  }

  const Tracer& tracer_;
  const Bytecode& code_;
  const int stored_register_;
  absl::flat_hash_set<std::tuple<int, int, decltype(Quest().Key())>> visited_;
  std::vector<Write> pending_;
  Origins found_;
};

Tracer::Tracer(const Bytecode& code, const Tables& tables, const TableType* trigger_table)
    : code_(code), tables_(tables), trigger_table_(trigger_table) {
  for (int address = 0; address < code.size(); ++address) {
    if (code[address].op == Op::kInsert) FindStores(address);
  }
}

const Btree* Tracer::BtreeOf(const Instruction* opener) const {
  if (opener == nullptr || opener->op != Op::kOpenStored) return nullptr;
  const auto found = tables_.by_root_page.find(opener->root_page());
  return found == tables_.by_root_page.end() ? nullptr : found->second.get();
}

// Each value of a new row has a register to itself, from when the table is opened.
void Tracer::FindStores(int address) {
  constexpr int kOnlyForTheHook = 0x40;
  const Instruction& insert = code_[address];
  const Instruction* const opener = code_.OpenerOf(insert.p1, address);
  const Btree* const btree = BtreeOf(opener);
  if (btree == nullptr || !btree->holds_rows) return;
  if (insert.opcode == "Insert" && (insert.p5 & kOnlyForTheHook) != 0) return;
  for (const int maker : code_.WritersSeenAt(address, insert.p2)) {
    const Instruction& record = code_[maker];
    if (record.op != Op::kMakeRecord) continue;
    for (int field = 0; field < std::min<int64_t>(record.p2, std::ssize(btree->fields)); ++field) {
      Store store{btree->fields[field], maker, record.p1 + field};
      if (store.column == nullptr) continue;
      // Without a rowid, the record is made of copies in the order of the key.
      if (const auto copies = code_.WritersSeenAt(maker, store.reg);
          insert.opcode != "Insert" && copies.size() == 1 && code_[copies[0]].op == Op::kCopy) {
        store = {store.column, copies[0], code_[copies[0]].p1};
      }
      stores_.push_back(store);
      new_values_[store.reg] = {store.column, static_cast<int>(opener - &code_[0])};
    }
  }
}

Origins Tracer::OfRegister(int address, int reg) const {
  return Search(*this).Register(address, reg, {}).Run();
}

Origins Tracer::OfField(int address, int cursor, int field) const {
  return Search(*this).Cursor(address, cursor, {.field = field}).Run();
}

Origins Tracer::OfRecordField(int address, int reg, int field) const {
  return Search(*this).Register(address, reg, {.field = field}).Run();
}

Origins Tracer::OfStore(const Store& store) const {
  return Search(*this, store.reg).Register(store.address, store.reg, {}).Run();
}

}  // namespace inkwell::storage::exactness
