// What SQLite has compiled a statement to, as EXPLAIN lists it; see https://sqlite.org/opcode.html.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell::storage::exactness {

// Instructions that mean the same for the flow of values share one of these.
enum class Op : char {
  kOther,

  // These give a register a value.
  kNull,
  kInteger,  // Or a truth value, a rowid or a count.
  kReal,
  kString,
  kConcat,
  kUnknownValue,
  kVariable,
  kTriggerColumn,
  kCopy,
  kArithmetic,
  kBitNot,
  kCast,
  kAffinity,
  kColumn,
  kMakeRecord,
  kRowOfCursor,
  kFunction,
  kAggregateStep,
  kAggregateResult,

  // These use values or cursors.
  kComparison,
  kCompareRanges,
  kPermutation,
  kCollation,
  kSeek,
  kInsert,
  kResultRow,
  kOpenStored,
  kOpenTemporary,
  kOpenAutomaticIndex,
  kOpenDuplicate,
  kOpenPseudo,
};

struct Instruction {
  // `comment` is that of EXPLAIN.
  static Instruction Of(std::string_view opcode, int p1, int p2, int p3, std::string_view p4,
                        int p5, std::string_view comment);

  // The name in a P4 such as "max(1)".
  std::string_view function() const { return std::string_view(p4).substr(0, p4.find('(')); }
  // The name in a P4 such as "NOCASE-8".
  std::string_view collation() const { return std::string_view(p4).substr(0, p4.rfind('-')); }
  // The names in a P4 such as "k(2,-NOCASE,)".
  std::vector<std::string_view> key_collations() const;

  // Of a kOpenStored. 0 unless it is one of the main file that exists already.
  int root_page() const { return p3 == 0 && (p5 & 0x10) == 0 ? p2 : 0; }
  // The name in the P4 of a trigger's first instruction. Empty for any other.
  std::string_view trigger() const;

  std::string_view opcode;  // Empty for one that does not matter.
  Op op = Op::kOther;
  bool jumps = false;
  int p1 = 0;
  int p2 = 0;
  int p3 = 0;
  std::string p4;  // For a kTriggerColumn, the column's name.
  int p5 = 0;
  int arguments = 0;  // Of a function, from register P2 on.

  // The registers that it writes.
  int first_written = 0;
  int written = 0;
};

// The program of a statement, or of one of its triggers.
class Bytecode {
 public:
  explicit Bytecode(std::vector<Instruction> instructions);

  int size() const { return static_cast<int>(instructions_.size()); }
  const Instruction& operator[](int address) const { return instructions_[address]; }

  // The instructions whose write to a register may be what the one at `address` finds there.
  absl::InlinedVector<int, 2> WritersSeenAt(int address, int reg) const;

  // The instruction that has opened a cursor, or its original if it is a duplicate. Null if none.
  const Instruction* OpenerOf(int cursor, int address) const;
  // The instructions that put rows into what that has opened.
  std::span<const int> InsertsInto(const Instruction& opener) const;

  // How many steps the searches have taken so far.
  size_t work() const { return work_; }

 private:
  class WriterSearch;
  enum class Way { kIn, kOut, kEnded };

  struct Call {
    int address;
    int entry;  // These two are exchanges.
    int exit;
  };

  void AddJumps(int address);
  void AddJump(int from, int to);
  int ExchangeOf(int reg, Way way);

  std::vector<Instruction> instructions_;
  // By place. The places are the addresses, and after those the exchanges: one for each way in
  // which control passes through a register.
  std::vector<absl::InlinedVector<int, 1>> jumps_to_;
  absl::flat_hash_map<std::pair<int, Way>, int> exchanges_;
  absl::flat_hash_map<int, std::vector<Call>> returns_to_;
  absl::flat_hash_map<int, bool> is_inline_routine_;  // By such a register.
  std::vector<bool> falls_through_;
  std::vector<int> block_start_;
  absl::flat_hash_map<int, std::vector<int>> writers_;
  absl::flat_hash_map<int, std::vector<int>> openers_;
  absl::flat_hash_map<const Instruction*, std::vector<int>> inserts_;
  mutable size_t work_ = 0;
};

}  // namespace inkwell::storage::exactness
