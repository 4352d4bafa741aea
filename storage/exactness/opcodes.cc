// The part of Instruction that knows SQLite's opcodes. One that jumps or writes a register must be
// listed here, or a value would be traced to the wrong place.
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "storage/exactness/bytecode.h"

namespace inkwell::storage::exactness {
namespace {

enum class Writes : char {
  kNothing,
  kP1,
  kP2,
  kP3,
  kP2ToP3,
  kP2AndP3More,
  kP3FromP2,
  kP2FromP1,
};

struct Opcodes {
  Op op;
  Writes writes;
  bool jumps;  // To P2.
  std::string_view names;
};

constexpr Opcodes kOpcodes[] = {
    {Op::kNull, Writes::kP2ToP3, false, "Null BeginSubrtn"},
    {Op::kNull, Writes::kP1, false, "SoftNull"},
    {Op::kNull, Writes::kP3, true, "IfNullRow"},
    {Op::kInteger, Writes::kP2, false,
     "Integer Int64 Not IsTrue ZeroOrNull Count Sequence NewRowid Rowid IdxRowid IntCopy "
     "ReadCookie CreateBtree OffsetLimit GetSubtype"},
    {Op::kInteger, Writes::kP3, false, "And Or Offset"},
    {Op::kInteger, Writes::kP3, true, "RowSetRead"},
    {Op::kInteger, Writes::kP1, false, "AddImm"},
    {Op::kInteger, Writes::kP1, true, "MustBeInt"},
    {Op::kReal, Writes::kP2, false, "Real"},
    {Op::kString, Writes::kP2, false, "String8 String"},
    {Op::kConcat, Writes::kP3, false, "Concat"},
    {Op::kUnknownValue, Writes::kP2, false, "Blob VInitIn"},
    {Op::kUnknownValue, Writes::kP3, false, "VColumn"},
    {Op::kVariable, Writes::kP2, false, "Variable"},
    {Op::kTriggerColumn, Writes::kP2, false, "Param"},
    {Op::kCopy, Writes::kP2, false, "SCopy"},
    {Op::kCopy, Writes::kP2AndP3More, false, "Copy"},
    {Op::kCopy, Writes::kP3FromP2, false, "Move"},
    {Op::kArithmetic, Writes::kP3, false,
     "Add Subtract Multiply Divide Remainder BitAnd BitOr ShiftLeft ShiftRight"},
    {Op::kBitNot, Writes::kP2, false, "BitNot"},
    {Op::kCast, Writes::kP1, false, "Cast"},
    {Op::kAffinity, Writes::kP2FromP1, false, "Affinity"},
    {Op::kColumn, Writes::kP3, false, "Column"},
    {Op::kMakeRecord, Writes::kP3, false, "MakeRecord"},
    {Op::kRowOfCursor, Writes::kP2, false, "RowData SorterData"},
    {Op::kFunction, Writes::kP3, false, "Function PureFunc"},
    {Op::kAggregateStep, Writes::kP3, false, "AggStep AggInverse"},
    {Op::kAggregateResult, Writes::kP3, false, "AggValue"},
    {Op::kAggregateResult, Writes::kP1, false, "AggFinal"},
    {Op::kComparison, Writes::kNothing, true, "Eq Ne Lt Le Gt Ge"},
    {Op::kCompareRanges, Writes::kNothing, false, "Compare"},
    {Op::kPermutation, Writes::kNothing, false, "Permutation"},
    {Op::kCollation, Writes::kNothing, false, "CollSeq"},
    {Op::kSeek, Writes::kNothing, true,
     "SeekLT SeekLE SeekGE SeekGT IdxLT IdxLE IdxGE IdxGT Found NotFound"},
    {Op::kInsert, Writes::kNothing, false, "Insert IdxInsert SorterInsert"},
    {Op::kResultRow, Writes::kNothing, false, "ResultRow"},
    {Op::kOpenStored, Writes::kNothing, false, "OpenRead OpenWrite ReopenIdx"},
    {Op::kOpenTemporary, Writes::kNothing, false, "OpenEphemeral SorterOpen"},
    {Op::kOpenAutomaticIndex, Writes::kNothing, false, "OpenAutoindex"},
    {Op::kOpenDuplicate, Writes::kNothing, false, "OpenDup"},
    {Op::kOpenPseudo, Writes::kNothing, false, "OpenPseudo"},
    {Op::kOther, Writes::kNothing, false, "Halt Return EndCoroutine"},
    {Op::kOther, Writes::kNothing, true,
     "Init Goto Gosub InitCoroutine Yield Jump Once If IfNot IsNull NotNull IsType ElseEq IfPos "
     "IfNotZero DecrJumpZero IfNotOpen IfNoHope IfEmpty IfSizeBetween IFindKey NoConflict "
     "NotExists SeekRowid SeekScan Last Rewind Sort SorterSort SorterCompare SorterNext Next Prev "
     "SequenceTest RowSetTest Program FkIfZero Filter VFilter VNext"},
};

const auto& OpcodesByName() {
  static const auto& all = *new auto([] {
    absl::flat_hash_map<std::string_view, const Opcodes*> by_name;
    for (const Opcodes& group : kOpcodes) {
      for (const std::string_view name : absl::StrSplit(group.names, ' ')) by_name[name] = &group;
    }
    return by_name;
  }());
  return all;
}

std::pair<int, int> WrittenBy(const Instruction& at, Writes writes) {
  switch (writes) {
    case Writes::kNothing:
      break;
    case Writes::kP1:
      return {at.p1, 1};
    case Writes::kP2:
      return {at.p2, 1};
    case Writes::kP3:
      return {at.p3, 1};
    case Writes::kP2ToP3:
      return {at.p2, std::max(at.p3 - at.p2, 0) + 1};
    case Writes::kP2AndP3More:
      return {at.p2, at.p3 + 1};
    case Writes::kP3FromP2:
      return {at.p2, at.p3};
    case Writes::kP2FromP1:
      return {at.p1, at.p2};
  }
  return {0, 0};
}

// Only the comment has the number, as in "r[1]=func(r[10..12])". P4 has that of the declaration.
int ArgumentsOfFunction(const Instruction& call, std::string_view comment) {
  const std::string_view range = comment.substr(0, comment.find("])"));
  const size_t dots = range.rfind("..");
  int last = 0;
  if (dots != range.npos && absl::SimpleAtoi(range.substr(dots + 2), &last)) {
    return last - call.p2 + 1;
  }
  return call.p2 == 0 ? 0 : 1;
}

}  // namespace

Instruction Instruction::Of(std::string_view opcode, int p1, int p2, int p3, std::string_view p4,
                            int p5, std::string_view comment) {
  const auto found = OpcodesByName().find(opcode);
  if (found == OpcodesByName().end()) return {};
  const Opcodes& group = *found->second;
  Instruction at{found->first, group.op, group.jumps, p1, p2, p3, std::string(p4), p5};
  std::tie(at.first_written, at.written) = WrittenBy(at, group.writes);
  if (at.op == Op::kFunction) at.arguments = ArgumentsOfFunction(at, comment);
  if (at.op == Op::kAggregateStep) at.arguments = p5;
  // As in "r[12]=new.close".
  if (at.op == Op::kTriggerColumn) at.p4 = comment.substr(comment.find('.') + 1);
  return at;
}

std::string_view Instruction::trigger() const {
  std::string_view name = p4;
  return opcode == "Init" && absl::ConsumePrefix(&name, "-- TRIGGER ") ? name : "";
}

std::vector<std::string_view> Instruction::key_collations() const {
  std::string_view list = p4;
  if (!absl::ConsumePrefix(&list, "k(") || !absl::ConsumeSuffix(&list, ")")) return {};
  std::vector<std::string_view> names = absl::StrSplit(list, ',');
  names.erase(names.begin());
  for (std::string_view& name : names) name = absl::StripPrefix(absl::StripPrefix(name, "-"), "N.");
  return names;
}

}  // namespace inkwell::storage::exactness
