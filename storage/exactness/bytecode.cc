#include "storage/exactness/bytecode.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace inkwell::storage::exactness {

Bytecode::Bytecode(std::vector<Instruction> instructions)
    : instructions_(std::move(instructions)),
      jumps_to_(instructions_.size()),
      falls_through_(instructions_.size(), true) {
  for (int address = 0; address < size(); ++address) {
    const Instruction& at = instructions_[address];
    for (int i = 0; i < at.written; ++i) writers_[at.first_written + i].push_back(address);
    if (at.op >= Op::kOpenStored) openers_[at.p1].push_back(address);
    if (at.opcode == "Return") is_inline_routine_[at.p1] |= at.p3 != 0;
  }
  for (int address = 0; address < size(); ++address) {
    AddJumps(address);
    const Instruction& at = instructions_[address];
    if (at.op == Op::kInsert) inserts_[OpenerOf(at.p1, address)].push_back(address);
  }
  for (int address = 0; address < size(); ++address) {
    const bool goes_on = address > 0 && falls_through_[address - 1] && jumps_to_[address].empty() &&
                         !returns_to_.contains(address);
    block_start_.push_back(goes_on ? block_start_.back() : address);
  }
}

// Routines and coroutines pass control through an address in a register.
void Bytecode::AddJumps(int address) {
  const Instruction& at = instructions_[address];
  const std::string_view opcode = at.opcode;
  // That of a subquery in an expression leaves its caller's registers alone.
  if ((opcode == "Gosub" || opcode == "Return") && is_inline_routine_[at.p1]) return;
  if (at.jumps && opcode != "Yield" && opcode != "Gosub") AddJump(address, at.p2);
  // A window's last partition runs into a routine, with the address of its end in the register.
  const bool runs_into_routine = opcode == "Integer" && at.p1 > address && at.p1 < size() &&
                                 instructions_[at.p1].opcode == "Return" &&
                                 instructions_[at.p1].p1 == at.p2;
  const int reg = runs_into_routine ? at.p2 : at.p1;
  const auto leave = [&](Way way) { AddJump(address, ExchangeOf(reg, way)); };
  const auto await = [&](Way way, int place) { AddJump(ExchangeOf(reg, way), place); };
  const auto come_back = [&](Way way, int place) {
    returns_to_[place].push_back({address, ExchangeOf(reg, Way::kIn), ExchangeOf(reg, way)});
  };
  bool falls_through = false;
  if (opcode == "Jump") {
    AddJump(address, at.p1);
    AddJump(address, at.p3);
  } else if (opcode == "Gosub" || runs_into_routine) {
    leave(Way::kIn);
    await(Way::kIn, runs_into_routine ? address + 1 : at.p2);
    come_back(Way::kOut, (runs_into_routine ? at.p1 : address) + 1);
  } else if (opcode == "Return") {
    leave(Way::kOut);
  } else if (opcode == "InitCoroutine") {
    await(Way::kIn, at.p3);
    falls_through = at.p2 == 0;
  } else if (opcode == "Yield" && at.p2 == 0) {  // Only a caller says where to go at the end.
    leave(Way::kOut);
    falls_through = true;  // The caller leaves the coroutine's registers alone.
  } else if (opcode == "Yield") {
    leave(Way::kIn);
    come_back(Way::kOut, address + 1);
    come_back(Way::kEnded, at.p2);
  } else if (opcode == "EndCoroutine") {
    leave(Way::kEnded);
  } else {
    falls_through = opcode != "Init" && opcode != "Goto" && opcode != "Halt";
  }
  falls_through_[address] = falls_through;
}

void Bytecode::AddJump(int from, int to) {
  if (to > 0 && to < std::ssize(jumps_to_)) jumps_to_[to].push_back(from);
}

int Bytecode::ExchangeOf(int reg, Way way) {
  const auto [entry, added] =
      exchanges_.try_emplace({reg, way}, static_cast<int>(jumps_to_.size()));
  if (added) jumps_to_.emplace_back();
  return entry->second;
}

// Walks back against the flow of control, and stops at each write.
class Bytecode::WriterSearch {
 public:
  WriterSearch(const Bytecode& code, std::span<const int> writers)
      : code_(code), writers_(writers) {}

  // From just before `end`, which is in the block of `first`. Says whether it has met `entry`, at
  // which it stops too.
  bool Walk(int first, int end, int entry = -1) {
    absl::flat_hash_set<int> visited;
    absl::InlinedVector<std::pair<int, int>, 8> pending{{first, end}};
    bool met_entry = false;
    const auto go_to = [&](int place) {
      met_entry |= place == entry;
      if (place != entry) pending.emplace_back(place, place + 1);
    };
    for (; !pending.empty(); ++code_.work_) {
      const auto [place, before] = pending.back();
      pending.pop_back();
      const bool is_address = place < code_.size();
      const int start = is_address ? code_.block_start_[place] : place;
      if ((is_address && TakeLastWrite(start, before)) || !visited.insert(start).second) continue;
      for (const int from : code_.jumps_to_[start]) go_to(from);
      if (is_address && start > 0 && code_.falls_through_[start - 1]) go_to(start - 1);
      const auto calls = code_.returns_to_.find(start);
      if (calls == code_.returns_to_.end()) continue;
      for (const Call& call : calls->second) {
        if (MayLeaveAlone(call)) go_to(call.address);
      }
    }
    return met_entry;
  }

  absl::InlinedVector<int, 2> seen;

 private:
  bool TakeLastWrite(int start, int end) {
    const auto after = std::ranges::lower_bound(writers_, end);
    if (after == writers_.begin() || after[-1] < start) return false;
    seen.push_back(after[-1]);
    return true;
  }

  // A routine returns to its own caller, so the walk must not leave it for another.
  bool MayLeaveAlone(const Call& call) {
    const auto [known, added] = leaves_alone_.try_emplace(call.exit, true);
    if (!added) return known->second;
    const bool met_entry = Walk(call.exit, call.exit + 1, call.entry);
    return leaves_alone_[call.exit] = met_entry;
  }

  const Bytecode& code_;
  const std::span<const int> writers_;
  absl::flat_hash_map<int, bool> leaves_alone_;  // By exit.
};

absl::InlinedVector<int, 2> Bytecode::WritersSeenAt(int address, int reg) const {
  ++work_;
  const auto entry = writers_.find(reg);
  if (entry == writers_.end()) return {};
  const std::vector<int>& writers = entry->second;
  WriterSearch search(*this, writers);
  if (writers.size() > 1) search.Walk(address, address);
  if (search.seen.empty()) search.seen.assign(writers.begin(), writers.end());
  return std::move(search.seen);
}

// A cursor can be opened on one index after another.
const Instruction* Bytecode::OpenerOf(int cursor, int address) const {
  const auto entry = openers_.find(cursor);
  if (entry == openers_.end()) return nullptr;
  const std::vector<int>& openers = entry->second;
  const Instruction& first = instructions_[openers.front()];
  if (first.op == Op::kOpenDuplicate)
    return first.p2 == cursor ? nullptr : OpenerOf(first.p2, address);
  const auto after = std::ranges::upper_bound(openers, address);
  return first.op != Op::kOpenStored || after == openers.begin() ? &first
                                                                 : &instructions_[after[-1]];
}

std::span<const int> Bytecode::InsertsInto(const Instruction& opener) const {
  const auto entry = inserts_.find(&opener);
  return entry == inserts_.end() ? std::span<const int>() : entry->second;
}

}  // namespace inkwell::storage::exactness
