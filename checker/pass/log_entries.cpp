// Turns the markers that have survived the optimiser into entries of the log.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool is_access(LogKind kind) { return kind <= LogKind::write || kind == LogKind::read_number; }

// Some bytes at a fixed distance from a pointer.
struct Access {
  const Value* base = nullptr;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  LogKind kind = LogKind::read;

  // Reading a number also asks whether the bytes are an address's, which reading a pointer does
  // not.
  bool covers(const Access& other) const {
    const bool is_whole = begin == other.begin && end == other.end;
    return base == other.base && begin <= other.begin && other.end <= end &&
           (other.kind != LogKind::read_number || (is_whole && kind != LogKind::read));
  }
};

std::optional<Access> access_of(const CallInst& marker) {
  const auto* size = dyn_cast<ConstantInt>(marker.getArgOperand(1));
  if (size == nullptr || size->getZExtValue() > checker::largest_log_entry) return std::nullopt;
  APInt offset(64, 0);
  const Value* base = marker.getArgOperand(0)->stripAndAccumulateConstantOffsets(
      marker.getModule()->getDataLayout(), offset, true);
  return Access{base, offset.getSExtValue(), offset.getSExtValue() + size->getSExtValue(),
                kind_of(marker)};
}

// The latest accesses of the present step, on every path to some place.
class Accessed {
 public:
  bool covers(const Access& access) const {
    return any_of(all_, [&](const Access& earlier) { return earlier.covers(access); });
  }
  void add(const Access& access) {
    constexpr std::size_t remembered = 32;
    if (all_.size() == remembered) all_.erase(all_.begin());
    all_.push_back(access);
  }
  void intersect(const Accessed& other) {
    erase_if(all_, [&](const Access& access) { return !other.covers(access); });
  }

 private:
  SmallVector<Access, 4> all_;
};

// Whether another thread may run meanwhile, or some object's life may end.
bool may_end_step(Instruction& instruction) {
  if (const CallInst* marker = as_call_to(&instruction, log_marker))
    return !is_access(kind_of(*marker)) && kind_of(*marker) != LogKind::begin_local;
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
         as_call_to(&instruction, use_marker) == nullptr;
}

bool is_librarys(const Instruction& instruction) {
  return instruction.getDebugLoc() && is_standard(instruction.getDebugLoc()->getFilename());
}

// A read adds nothing to an access of the same bytes earlier in the same step. But an explanation
// rests on which of the program's own branches read what.
void drop_repeated_reads(BasicBlock& block, Accessed& accessed) {
  Accessed in_block;
  for (Instruction& instruction : make_early_inc_range(block)) {
    if (may_end_step(instruction)) accessed = in_block = {};
    CallInst* marker = as_call_to(&instruction, log_marker);
    if (marker == nullptr || !is_access(kind_of(*marker))) continue;
    const std::optional access = access_of(*marker);
    if (!access) continue;
    const Accessed& earlier = is_librarys(*marker) ? accessed : in_block;
    if (access->begin == access->end ||
        (access->kind != LogKind::write && earlier.covers(*access))) {
      marker->eraseFromParent();
    } else {
      accessed.add(*access);
      in_block.add(*access);
    }
  }
}

// A block that a loop comes back to starts with nothing, so each round logs what it reads.
void drop_repeated_reads(Function& function) {
  DenseMap<const BasicBlock*, Accessed> at_end;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    Accessed accessed = pred_empty(block) ? Accessed() : at_end.lookup(*pred_begin(block));
    for (const BasicBlock* before : predecessors(block)) accessed.intersect(at_end.lookup(before));
    drop_repeated_reads(*block, accessed);
    at_end[block] = accessed;
  }
}

// The optimiser has dropped such a store, which would have faulted.
bool writes_to_constant(const CallInst& marker) {
  if (kind_of(marker) != LogKind::write) return false;
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(marker.getArgOperand(0), objects);
  return all_of(objects, [](const Value* object) {
    const auto* global = dyn_cast<GlobalVariable>(object);
    return global != nullptr && global->isConstant();
  });
}

}  // namespace

void lower_logs(Function& function) {
  drop_repeated_reads(function);
  for (Instruction* instruction : instructions_of(function)) {
    CallInst* marker = as_call_to(instruction, log_marker);
    if (marker == nullptr) continue;
    if (writes_to_constant(*marker))
      Emitter(marker).mark("__lifeguard_writes_constant", {marker->getArgOperand(1)});
    if (marker->hasFnAttr(may_follow_own_free)) {
      Emitter(marker).mark("__lifeguard_destroyed",
                           {marker->getArgOperand(0), marker->getArgOperand(1)});
      marker->eraseFromParent();
      continue;
    }
    const bool of_number = kind_of(*marker) == LogKind::read_number;
    const auto* size = dyn_cast<ConstantInt>(marker->getArgOperand(1));
    const std::size_t largest = of_number ? sizeof(void*) : checker::largest_log_entry;
    if (size == nullptr || size->getZExtValue() > largest) continue;
    const auto tag = size->getZExtValue() << checker::log_kind_bits |
                     static_cast<int>(of_number ? LogKind::read : kind_of(*marker));
    Emitter emit(marker);
    emit.mark(of_number ? "__lifeguard_number" : "__lifeguard_entry",
              {marker->getArgOperand(0), emit.getInt64(tag)});
    marker->eraseFromParent();
  }
}

}  // namespace lifeguard::pass
