#include "tests/relations/generator.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <random>

#include "tests/relations/vocabulary.h"

namespace inkwell::test {
namespace {

struct Slot {
  std::string name;
  v1::ScalarKind kind = kInt64;
  bool nullable = false;
  bool optional = false;
  bool sortable = true;
  std::string binding = {};

  v1::Expression Reference() const { return Field(binding, name); }
};
using Slots = std::vector<Slot>;

Slots StoredSlots() {
  return {{.name = "id"},
          {.name = "code", .kind = kString},
          {.name = "bucket", .kind = kInt32},
          {.name = "rank"},
          {.name = "word", .kind = kString},
          {.name = "price", .kind = kDecimal},
          {.name = "at", .kind = kInstant},
          {.name = "flag", .kind = kBool, .sortable = false},
          {.name = "nullable", .nullable = true},
          {.name = "optional", .optional = true},
          {.name = "loose", .nullable = true, .optional = true},
          {.name = "note", .kind = kString, .nullable = true, .optional = true, .sortable = false},
          {.name = "fee", .kind = kDecimal, .nullable = true, .optional = true},
          {.name = "seen", .kind = kInstant, .nullable = true},
          {.name = "day", .kind = kDate, .optional = true},
          {.name = "maybe", .kind = kBool, .nullable = true, .optional = true, .sortable = false}};
}

using Names = std::vector<std::string>;
std::vector<std::pair<std::string, Names>> TableIdentities() {
  return {{"by_id", {"id"}}, {"by_code", {"code"}}, {"by_both", {"id", "code"}}};
}

// Group keys, then sort keys.
std::vector<std::pair<Names, Names>> IndexedShapes() {
  return {{{"bucket"}, {"rank"}},
          {{"word"}, {"rank"}},
          {{"bucket", "word"}, {"rank"}},
          {{"flag"}, {"word"}},
          {{"bucket"}, {"nullable"}},
          {{"nullable"}, {"rank"}},
          {{"bucket"}, {"price"}},
          {{"price"}, {"rank"}},
          {{"loose"}, {"at"}},
          {{"optional"}, {"rank"}},
          {{"rank"}, {}},
          {{}, {"rank"}}};
}

// It avoids the standard distributions, whose results differ between libraries.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  size_t Below(size_t count) { return engine_() % count; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

  // Few values, so that they meet. Several are equal but spelt differently, or sort otherwise as
  // text or as doubles.
  v1::Value ValueOfKind(v1::ScalarKind kind) {
    switch (kind) {
      case kBool:
        return ToValue(OneIn(2));
      case kInt32:
        return ToValue(Pick<int>({-1, 2, 10}));
      case kInt64:
        return ToValue(Pick<int64_t>({INT64_MIN, -1, 2, 2, 9, 10, INT64_MAX}));
      case kDecimal:
        return DecimalValue(Pick<std::string>(
            {"-1", "-0.25", "-0.250", "1.5", "1.50", "2", "10", "9.999999999999999999"}));
      case kDate:
        return DateValue(Pick<std::string>({"0999-12-31", "2027-01-02", "2027-10-01"}));
      case kInstant:
        return InstantValue(Pick<std::string>(
            {"2027-01-02T12:00:00.0000000+00:00", "2027-01-02T07:00:00.0000000-05:00",
             "2027-01-03T01:00:00.0000000+14:00", "2027-01-02T17:30:00.0000001+05:30",
             "2027-01-01T23:59:59.9999999-14:00"}));
      default:
        return ToValue(Pick<std::string>({"", "a", "A", "a ", "10", "9"}));
    }
  }

 private:
  std::mt19937 engine_;
};

// A tree, with a cautious view of what is known about its rows.
struct Tree {
  v1::Relation node;
  Slots visible;
  Slots key;
  bool ordered = false;
};

class TreeMaker {
 public:
  explicit TreeMaker(uint32_t seed) : dice_(seed) {}

  RandomQuery Make() && {
    Tree tree = AnyTree(1 + static_cast<int>(dice_.Below(4)));
    if (dice_.OneIn(2)) tree = Ordered(tree);
    if (dice_.OneIn(4)) tree = Filtered(tree);
    if (dice_.OneIn(4)) tree = Projected(tree);
    v1::RelationQuery& query = *made_.request.mutable_query();
    *query.mutable_root() = tree.node;
    query.set_binding(dice_.Pick(tree.visible).binding);
    for (const Slot& slot : tree.visible) {
      if (slot.binding != query.binding()) continue;
      if (query.fields().empty() || dice_.OneIn(2)) query.add_fields(slot.name);
    }
    made_.request.set_with_source_rows(!dice_.OneIn(3));
    made_.ordered = tree.ordered;
    return std::move(made_);
  }

 private:
  Tree AnyTree(int depth) {
    if (depth == 0) return Source();
    switch (dice_.Below(8)) {
      case 0:
        return Filtered(AnyTree(depth - 1));
      case 1:
        return Projected(AnyTree(depth - 1));
      case 2:
        return Ordered(AnyTree(depth - 1));
      case 3:
        return Represented(AnyTree(depth - 1));
      case 4:
        return IndexableRepresentative();
      default:
        return ++joins_ > 2 ? AnyTree(depth - 1) : Joined(depth - 1);
    }
  }

  Tree Source() {
    const auto [table, identity] = dice_.Pick(TableIdentities());
    const std::string binding = NewName("s ");
    Tree tree{.node = {}, .visible = StoredSlots(), .key = {}};
    std::vector<v1::RelationField> fields;
    for (Slot& slot : tree.visible) {
      slot.binding = binding;
      v1::Contract contract = ContractFor(slot.name, slot.kind);
      contract.set_nullable(slot.nullable);
      fields.push_back(slot.optional ? Optional(contract, "has_" + slot.name) : Required(contract));
    }
    tree.key = Called(tree, identity);
    tree.node = Table(binding, table, fields, identity, {"code", "word"});
    return tree;
  }

  Tree Filtered(Tree tree) {
    made_.features.insert("filter");
    if (dice_.OneIn(4)) {
      Slot& slot = tree.visible[dice_.Below(tree.visible.size())];
      tree.node =
          Filter(tree.node, All({Ne(slot.Reference(), Missing()), Ne(Null(), slot.Reference())}));
      slot.nullable = slot.optional = false;
    } else {
      tree.node = Filter(tree.node, Predicate(tree.visible, 2));
    }
    return tree;
  }

  Tree Projected(const Tree& input) {
    made_.features.insert("project");
    const std::string binding = NewName("p");
    Tree tree{.node = {}, .visible = {}, .key = {}, .ordered = input.ordered};
    std::vector<std::pair<std::string, v1::Expression>> fields;
    const auto assign = [&](Slot slot, const v1::Expression& value) {
      slot.binding = binding;
      slot.name = NewName("f");
      fields.emplace_back(slot.name, value);
      return tree.visible.emplace_back(slot);
    };
    for (const Slot& slot : input.key) tree.key.push_back(assign(slot, slot.Reference()));
    for (int i = 0; i < 4; ++i) {
      const Slot slot = dice_.Pick(input.visible);
      assign(slot, slot.Reference());
    }
    Slot computed{.name = "", .kind = kBool, .sortable = false};
    if (dice_.OneIn(2)) assign(computed, Predicate(input.visible, 1));
    computed.kind = dice_.Pick(input.visible).kind;
    if (dice_.OneIn(2)) assign(computed, Given(computed.kind));
    computed.kind = kString;
    computed.nullable = computed.optional = true;
    if (dice_.OneIn(3)) assign(computed, dice_.OneIn(2) ? Null() : Missing());
    tree.node = Project(input.node, binding, fields);
    return tree;
  }

  Tree Joined(int depth) {
    Tree tree = AnyTree(depth);
    const Tree right = AnyTree(static_cast<int>(dice_.Below(depth + 1)));
    const size_t left_keys = tree.key.size();
    const Slot slot = dice_.Pick(dice_.OneIn(2) ? right.key : right.visible);
    v1::Expression on = Eq(Operand(tree.visible, slot.kind, false), slot.Reference());
    const size_t left_slots = tree.visible.size();
    tree.visible.insert(tree.visible.end(), right.visible.begin(), right.visible.end());
    tree.key.insert(tree.key.end(), right.key.begin(), right.key.end());
    if (dice_.OneIn(3)) on = All({on, Predicate(tree.visible, 1)});
    const bool outer = dice_.OneIn(2);
    made_.features.insert(outer ? "left join" : "inner join");
    tree.node = outer ? LeftJoin(tree.node, right.node, on) : Join(tree.node, right.node, on);
    for (size_t i = left_slots; outer && i < tree.visible.size(); ++i) {
      tree.visible[i].optional = true;
    }
    for (size_t i = left_keys; outer && i < tree.key.size(); ++i) tree.key[i].optional = true;
    tree.ordered = false;
    return tree;
  }

  Tree Represented(const Tree& tree) {
    Slots keys;
    for (size_t i = dice_.Below(3); i > 0; --i) keys.push_back(dice_.Pick(tree.visible));
    return Represented(tree, keys, SomeSortable(tree));
  }

  Tree IndexableRepresentative() {
    Tree tree = Source();
    for (size_t i = dice_.Below(3); i > 0; --i) tree = Filtered(tree);
    const auto [keys, order] = dice_.Pick(IndexedShapes());
    return Represented(tree, Called(tree, keys), Called(tree, order));
  }

  Tree Represented(Tree tree, const Slots& keys, const Slots& order) {
    made_.features.insert("representative");
    std::vector<v1::Expression> references;
    for (const Slot& slot : keys) references.push_back(slot.Reference());
    tree.node = Representative(tree.node, references, TieFree(order, tree));
    const auto is_key = [](const Slot& it) { return it.sortable && !(it.nullable && it.optional); };
    if (!keys.empty() && std::ranges::all_of(keys, is_key)) tree.key = keys;
    tree.ordered = false;
    return tree;
  }

  Tree Ordered(Tree tree) {
    made_.features.insert("order");
    tree.node = Order(tree.node, TieFree(SomeSortable(tree), tree));
    tree.ordered = true;
    return tree;
  }

  Slots SomeSortable(const Tree& tree) {
    Slots slots;
    for (size_t i = dice_.Below(3); i > 0; --i) slots.push_back(dice_.Pick(tree.visible));
    std::erase_if(slots, [](const Slot& slot) { return !slot.sortable; });
    return slots;
  }

  std::vector<v1::SortKey> TieFree(Slots slots, const Tree& tree) {
    for (const Slot& slot : tree.key) {
      if (slots.empty() || !Careless()) slots.push_back(slot);
    }
    const bool mixed = dice_.OneIn(3);
    bool ascending = dice_.OneIn(2);
    std::vector<v1::SortKey> keys;
    for (const Slot& slot : slots) {
      if (mixed) ascending = dice_.OneIn(2);
      const auto nulls = dice_.OneIn(2) ? kFirst : kLast;
      keys.push_back(ascending ? Asc(slot.Reference(), nulls) : Desc(slot.Reference(), nulls));
    }
    return keys;
  }

  v1::Expression Predicate(const Slots& visible, int depth) {
    const size_t choice = dice_.Below(depth == 0 ? 4 : 7);
    if (choice == 4) return Not(Predicate(visible, depth - 1));
    if (choice > 4) {
      const std::vector operands = {Predicate(visible, depth - 1), Predicate(visible, depth - 1)};
      return choice == 5 ? All(operands) : Any(operands);
    }
    const Slot slot = dice_.Pick(visible);
    if (choice < 2 && slot.kind != kString) return Guarded(slot, visible);
    v1::Expression other = dice_.OneIn(2) ? Null() : Missing();
    if (!dice_.OneIn(4)) other = Operand(visible, slot.kind, false);
    return dice_.OneIn(3) ? Eq(slot.Reference(), other) : Ne(other, slot.Reference());
  }

  // A use of `slot` that needs it to be definite, behind the guards that make it so.
  v1::Expression Guarded(const Slot& slot, const Slots& visible) {
    const v1::Expression field = slot.Reference();
    const auto op = dice_.Pick(std::vector{&Lt, &Le, &Gt, &Ge});
    const bool as_true = dice_.OneIn(2);
    const auto guard = as_true ? &Ne : &Eq;
    std::vector<v1::Expression> operands;
    if (slot.optional && !Careless()) operands.push_back(guard(field, Missing()));
    if (slot.nullable && !Careless()) operands.push_back(guard(field, Null()));
    operands.push_back(slot.kind == kBool ? field : op(field, Operand(visible, slot.kind, true)));
    if (operands.size() == 1) return operands[0];
    made_.features.insert("guard");
    return as_true ? All(operands) : Any(operands);
  }

  v1::Expression Operand(Slots slots, v1::ScalarKind kind, bool definite) {
    const Slots numbers = {{.name = ""}, {.name = "", .kind = kDecimal}};
    if ((kind == kInt32 || kind == kInt64 || kind == kDecimal) && dice_.OneIn(4)) {
      kind = dice_.Pick(numbers).kind;
    }
    std::erase_if(slots, [&](const Slot& slot) {
      return slot.kind != kind || (definite && (slot.nullable || slot.optional));
    });
    return slots.empty() || dice_.OneIn(3) ? Given(kind) : dice_.Pick(slots).Reference();
  }

  // A constant or a parameter.
  v1::Expression Given(v1::ScalarKind kind) {
    const v1::Value value = dice_.ValueOfKind(kind);
    if (dice_.OneIn(2)) return Constant(value);
    made_.features.insert("parameter");
    const std::string name = NewName("v");
    *made_.request.mutable_query()->add_parameters() = ContractFor(name, kind);
    *made_.request.add_parameters() = Named(name, value);
    return Param(name);
  }

  static Slots Called(const Tree& tree, const Names& names) {
    Slots slots;
    for (const std::string& name : names) {
      slots.push_back(*std::ranges::find(tree.visible, name, &Slot::name));
    }
    return slots;
  }

  bool Careless() {
    const bool now = dice_.OneIn(12);
    made_.careless |= now;
    return now;
  }
  std::string NewName(std::string_view prefix) { return absl::StrCat(prefix, ++names_); }

  Dice dice_;
  RandomQuery made_;
  int names_ = 0;
  int joins_ = 0;
};

Record RandomRecord(Dice& dice, const Names& identity, int number) {
  Record record;
  for (const Slot& slot : StoredSlots()) {
    v1::Value& value = record[slot.name] = dice.ValueOfKind(slot.kind);
    if (slot.nullable && dice.OneIn(3)) value = ToValue(nullptr);
    if (slot.optional && dice.OneIn(4)) value.Clear();
  }
  const bool composite = identity.size() > 1;
  if (identity.front() == "id") record["id"] = ToValue((composite ? number / 3 : number) - 1);
  if (identity.back() == "code") {
    record["code"] = ToValue(absl::StrCat("k/ ", composite ? number % 3 : number));
  }
  return record;
}

// Some text columns ignore case, which no query may notice.
std::string CreateTableSql(std::string_view table, const Names& identity) {
  std::string columns;
  for (const Slot& slot : StoredSlots()) {
    const bool integer = slot.kind == kBool || slot.kind == kInt32 || slot.kind == kInt64;
    const bool folds = slot.name == "note" || (slot.name == "word" && table == "by_code");
    absl::StrAppend(&columns, slot.name, integer ? " INTEGER" : " TEXT",
                    folds ? " COLLATE NOCASE" : "",
                    slot.nullable || slot.optional ? ", " : " NOT NULL, ");
    if (slot.optional) absl::StrAppend(&columns, "has_", slot.name, " INTEGER NOT NULL, ");
  }
  return absl::StrCat("CREATE TABLE ", table, "(", columns, "PRIMARY KEY(",
                      absl::StrJoin(identity, ", "), ")) STRICT");
}

v1::Statement InsertRecord(std::string_view table, const Record& record) {
  v1::Statement insert;
  for (const Slot& slot : StoredSlots()) {
    const v1::Value& value = record.at(slot.name);
    const bool present = value.kind_case() != v1::Value::KIND_NOT_SET;
    AddPart(insert, present ? value : ToValue(nullptr));
    if (slot.optional) AddPart(insert, present);
  }
  insert.set_sql(absl::StrCat("INSERT INTO ", table, " VALUES (",
                              absl::StrJoin(Names(insert.args_size(), "?"), ", "), ")"));
  return insert;
}

}  // namespace

RandomData MakeRandomData(uint32_t seed, bool indexed) {
  Dice dice(seed);
  RandomData data;
  for (const auto& [table, identity] : TableIdentities()) {
    data.statements.push_back(Sql("DROP TABLE IF EXISTS " + table));
    data.statements.push_back(Sql(CreateTableSql(table, identity)));
    for (int number = 0; number < 12; ++number) {
      data.tables[table].push_back(RandomRecord(dice, identity, number));
      data.statements.push_back(InsertRecord(table, data.tables[table].back()));
    }
    if (!indexed) continue;
    for (auto [columns, order] : IndexedShapes()) {
      columns.insert(columns.end(), order.begin(), order.end());
      columns.insert(columns.end(), identity.begin(), identity.end());
      data.statements.push_back(
          Sql(absl::StrCat("CREATE INDEX ", table, "_", data.statements.size(), " ON ", table, "(",
                           absl::StrJoin(columns, ", "), ")")));
    }
  }
  return data;
}

RandomQuery MakeRandomQuery(uint32_t seed) { return TreeMaker(seed).Make(); }

}  // namespace inkwell::test
