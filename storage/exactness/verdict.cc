#include "storage/exactness/verdict.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>

#include "storage/errors.h"
#include "storage/exactness/functions.h"
#include "storage/exactness/origins.h"
#include "storage/exactness/uses.h"

namespace inkwell::storage::exactness {
namespace {

constexpr size_t kWorkBetweenChecks = 20'000;

std::string_view TwinOfOperator(std::string_view opcode) {
  if (opcode == "Add") return "decimal_add(a, b)";
  if (opcode == "Subtract") return "decimal_sub(a, b)";
  if (opcode == "Multiply") return "decimal_mul(a, b)";
  return opcode == "Divide" ? "decimal_div(a, b, digits)" : "";
}

// Finds each use of values in one program.
class Inspection {
 public:
  Inspection(const Bytecode& code, const TableType* trigger_table, Verdict& verdict)
      : code_(code), tracer_(code, verdict.tables, trigger_table), uses_(verdict) {}

  absl::Status Run(absl::FunctionRef<absl::Status()> go_on) {
    size_t checked_at = 0;
    const auto pause = [&] {
      if (code_.work() - checked_at < kWorkBetweenChecks) return absl::OkStatus();
      checked_at = code_.work();
      return go_on();
    };
    for (int address = 0; address < code_.size(); ++address) {
      Inspect(address);
      ABSL_RETURN_IF_ERROR(pause());
    }
    for (const Tracer::Store& store : tracer_.stores()) {
      uses_.Store(tracer_.OfStore(store), *store.column);
      ABSL_RETURN_IF_ERROR(pause());
    }
    return absl::OkStatus();
  }

  // A column has a kind if all its values that are not NULL do.
  std::vector<ExactKind> KindsOfResults() const {
    std::vector<ExactKind> kinds;
    kinds.reserve(results_.size());
    for (const std::optional<ExactKind>& kind : results_) {
      kinds.push_back(kind.value_or(ExactKind::kNone));
    }
    return kinds;
  }

 private:
  void Inspect(int address) {
    const Instruction& at = code_[address];
    const auto in = [&](int reg) { return tracer_.OfRegister(address, reg); };
    switch (at.op) {
      case Op::kArithmetic:
        uses_.Compute(in(at.p2), "arithmetic", TwinOfOperator(at.opcode));
        [[fallthrough]];
      case Op::kBitNot:
        return uses_.Compute(in(at.p1), "arithmetic", TwinOfOperator(at.opcode));
      case Op::kCast:
        if (static_cast<Affinity>(at.p2) == Affinity::kNumeric) uses_.CastToNumeric(in(at.p1));
        return;
      case Op::kAffinity:
      case Op::kMakeRecord:
        for (int i = 0; i < std::min<int64_t>(at.p2, std::ssize(at.p4)); ++i) {
          if (MakesNumbers(static_cast<Affinity>(at.p4[i]))) uses_.MakeNumber(in(at.p1 + i));
        }
        return;
      case Op::kComparison: {
        constexpr int kAffinityBits = 0x47;
        return uses_.Compare(in(at.p1), in(at.p3), at.collation(),
                             static_cast<Affinity>(at.p5 & kAffinityBits));
      }
      case Op::kCompareRanges:
        return InspectRanges(address);
      case Op::kSeek:
        return InspectSeek(address);
      case Op::kInsert:
        return InspectSort(address);
      case Op::kFunction:
      case Op::kAggregateStep:
        return InspectCall(address);
      case Op::kResultRow:
        return NoteResults(address);
      default:
        return;
    }
  }

  void InspectRanges(int address) {
    const Instruction& at = code_[address];
    std::vector<std::string_view> order;
    if (const Instruction& before = code_[address - 1]; before.op == Op::kPermutation) {
      order = absl::StrSplit(before.p4, absl::ByAnyChar("[,]"), absl::SkipEmpty());
    }
    const std::vector<std::string_view> collations = at.key_collations();
    for (int i = 0; i < std::min<int64_t>(at.p3, std::ssize(collations)); ++i) {
      int offset = i;
      if (i < std::ssize(order) && !absl::SimpleAtoi(order[i], &offset)) continue;
      uses_.Compare(tracer_.OfRegister(address, at.p1 + offset),
                    tracer_.OfRegister(address, at.p2 + offset), collations[i]);
    }
  }

  void InspectSeek(int address) {
    const Instruction& at = code_[address];
    const Instruction* const opener = code_.OpenerOf(at.p1, address);
    int count = 0;
    if (opener == nullptr || !absl::SimpleAtoi(at.p4, &count)) return;
    const std::vector<std::string_view> collations = opener->key_collations();
    for (int i = 0; i < std::min<int64_t>(count, std::ssize(collations)); ++i) {
      uses_.Compare(tracer_.OfRegister(address, at.p3 + i), tracer_.OfField(address, at.p1, i),
                    collations[i]);
    }
  }

  // A temporary index sorts, groups or removes repeats. An automatic one is judged by its seeks.
  void InspectSort(int address) {
    const Instruction& at = code_[address];
    const Instruction* const opener = code_.OpenerOf(at.p1, address);
    if (opener == nullptr || opener->op != Op::kOpenTemporary) return;
    for (int i = 0; const std::string_view collation : opener->key_collations()) {
      const Origins key = tracer_.OfRecordField(address, at.p2, i++);
      uses_.Compare(key, key, collation);
    }
  }

  void InspectCall(int address) {
    const Instruction& call = code_[address];
    const FunctionTraits traits = FunctionTraits::Of(call.function());
    const auto argument = [&](int index) { return tracer_.OfRegister(address, call.p2 + index); };
    const auto compute = [&](int index) {
      uses_.Compute(argument(index), absl::StrCat(call.function(), "()"), traits.exact_twin);
    };
    for (int i = 0; traits.computes && i < call.arguments; ++i) compute(i);
    if (traits.compares && code_[address - 1].op == Op::kCollation) {
      Origins all;
      for (int i = 0; i < call.arguments; ++i) all.append_range(argument(i));
      uses_.Compare(all, all, code_[address - 1].collation());
    }
    if (!traits.formats || call.arguments == 0) return;
    for (const Origin& format : argument(0)) {
      if (format.type != Origin::Type::kText || format.source == nullptr) continue;
      const std::vector<bool> numbers = NumbersInFormat(format.source->p4);
      for (int i = 1; i < call.arguments && i <= std::ssize(numbers); ++i) {
        if (numbers[i - 1]) compute(i);
      }
    }
  }

  void NoteResults(int address) {
    const Instruction& at = code_[address];
    results_.resize(at.p2);
    for (int i = 0; i < at.p2; ++i) {
      for (const Origin& origin : tracer_.OfRegister(address, at.p1 + i)) {
        if (origin.type == Origin::Type::kNull) continue;
        const ExactKind kind = origin.conversions.cast_to_text ? ExactKind::kNone : origin.exact;
        results_[i] = results_[i].value_or(kind) == kind ? kind : ExactKind::kNone;
      }
    }
  }

  const Bytecode& code_;
  const Tracer tracer_;
  Uses uses_;
  std::vector<std::optional<ExactKind>> results_;
};

}  // namespace

absl::StatusOr<Verdict> Verdict::Of(std::span<const Bytecode> programs, Tables tables,
                                    int parameter_count, absl::FunctionRef<absl::Status()> go_on) {
  Verdict verdict{.parameters = std::vector<ParameterRule>(parameter_count),
                  .tables = std::move(tables)};
  Inspection statement(programs.front(), nullptr, verdict);
  ABSL_RETURN_IF_ERROR(statement.Run(go_on));
  if (std::ranges::any_of(verdict.tables.by_root_page, [](const auto& entry) {
        return entry.second->table->has_exact_columns;
      })) {
    verdict.results = statement.KindsOfResults();
  }
  for (const Bytecode& program : programs.subspan(1)) {
    // The others are the actions of foreign keys, which only pass keys on.
    const auto table = verdict.tables.by_trigger.find(program[0].trigger());
    if (table == verdict.tables.by_trigger.end()) continue;
    const bool was_sound = verdict.fault.ok();
    ABSL_RETURN_IF_ERROR(Inspection(program, table->second.get(), verdict).Run(go_on));
    if (was_sound && !verdict.fault.ok()) {
      verdict.fault = WithContext(verdict.fault, "in the trigger " + table->first);
    }
  }
  return verdict;
}

}  // namespace inkwell::storage::exactness
