// clang does not say where a local's life begins and ends if it is a compound literal, or if a jump
// may enter its block. Nor does it see a longjmp leave one. Its debug information has the blocks.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>
#include <utility>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool is_within(const DIScope* scope, const DIScope* block) {
  while (scope != nullptr && scope != block) scope = scope->getScope();
  return scope != nullptr;
}

const DIScope* declared_in(Value* local) {
  const auto names = FindDbgDeclareUses(local);
  return names.empty() ? nullptr : names.front()->getVariable()->getScope();
}

// Finds where control enters and leaves one block of the source.
class SourceBlock {
 public:
  SourceBlock(Function& function, const DIScope* block) : block_(block) {
    const std::vector<Instruction*> all = instructions_of(function);
    // Its locals' cleanups are placed on its closing brace, but in the enclosing block.
    for (Instruction* each : all) {
      const auto is_own = [&](Value* operand) { return is_within(declared_in(operand), block); };
      if (isa<CallBase>(each) && each->getDebugLoc() && any_of(each->operands(), is_own))
        own_places_.emplace(each->getDebugLoc().getLine(), each->getDebugLoc().getCol());
    }
    note_if_entry(*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (Instruction* each : all) {
      if (side_of(*each) == Side::outside) note_if_entry(*each);
    }
  }

  void bound(AllocaInst& local) const {
    const auto is_elsewhere = [&](const User* user) {
      return side_of(*cast<Instruction>(user)) == Side::outside;
    };
    if (any_of(local.users(), is_elsewhere)) return;
    for (Instruction* exit : exits_) Emitter(exit).CreateLifetimeEnd(&local);
    for (Instruction* entry : entries_) {
      const bool is_behind = side_of(*entry) == Side::outside && !entry->isTerminator();
      Emitter(is_behind ? entry->getNextNode() : entry).CreateLifetimeStart(&local);
    }
  }

 private:
  enum class Side { inside, outside, either };

  Side side_of(const Instruction& instruction) const {
    const DILocation* place = instruction.getDebugLoc();
    if (isa<ReturnInst>(instruction)) return Side::outside;
    const auto* branch = dyn_cast<BranchInst>(&instruction);
    if (place == nullptr || place->getLine() == 0 || isa<PHINode, DbgInfoIntrinsic>(instruction) ||
        instruction.isEHPad() || (branch != nullptr && branch->isUnconditional())) {
      return Side::either;
    }
    return is_within(place->getScope(), block_) ||
                   own_places_.contains({place->getLine(), place->getColumn()})
               ? Side::inside
               : Side::outside;
  }

  // Follows each path from the instruction to the next one that is outside.
  void note_if_entry(Instruction& from) {
    SmallPtrSet<BasicBlock*, 8> reached;
    SmallVector<Instruction*, 8> open;
    SmallVector<Instruction*, 4> ends;
    const auto go_past = [&](Instruction* at) {
      if (!at->isTerminator()) return open.push_back(at->getNextNode());
      for (BasicBlock* next : successors(at)) {
        if (reached.insert(next).second) open.push_back(&next->front());
      }
    };
    bool enters = side_of(from) == Side::inside;
    for (go_past(&from); !open.empty();) {
      Instruction* at = open.pop_back_val();
      const Side side = side_of(*at);
      enters |= side == Side::inside;
      side == Side::outside ? ends.push_back(at) : go_past(at);
    }
    if (!enters) return;
    entries_.insert(&from);
    exits_.insert(ends.begin(), ends.end());
  }

  const DIScope* block_;
  std::set<std::pair<unsigned, unsigned>> own_places_;
  SetVector<Instruction*> entries_;
  SetVector<Instruction*> exits_;
};

bool is_c(const Function& function) {
  return !dwarf::isCPlusPlus(
      static_cast<dwarf::SourceLanguage>(function.getSubprogram()->getUnit()->getSourceLanguage()));
}

// A compound literal has no name, and belongs to the block that first uses it.
MapVector<AllocaInst*, const DIScope*> blocks_of_locals(Function& function) {
  MapVector<AllocaInst*, const DIScope*> blocks;
  for (Instruction* user : instructions_of(function)) {
    for (Value* operand : user->operands()) {
      auto* local = dyn_cast<AllocaInst>(operand);
      if (local == nullptr || !local->isStaticAlloca() || local->isArrayAllocation() ||
          blocks.count(local) != 0)
        continue;
      const DIScope* block = declared_in(local);
      if (block == nullptr && is_c(function) && user->getDebugLoc() && !isAllocaPromotable(local))
        block = cast<DIScope>(user->getDebugLoc().getScope());
      blocks[local] = isa_and_nonnull<DILexicalBlock>(block) ? block : nullptr;
    }
  }
  blocks.remove_if([](const auto& entry) { return entry.second == nullptr; });
  return blocks;
}

// Whatever frames the longjmp has left end by themselves, if they are not inlined into this one.
void end_scopes_at(CallBase& setjmp, const MapVector<AllocaInst*, const DIScope*>& blocks) {
  for (Instruction* instruction : instructions_of(*setjmp.getFunction())) {
    auto* call = dyn_cast<CallBase>(instruction);
    if (call != nullptr && !isa<IntrinsicInst>(call) && !call->hasFnAttr(Attribute::AlwaysInline))
      call->setIsNoInline();
  }
  for (const auto& [local, block] : blocks) {
    if (has_marked_life(*local) &&
        !is_within(cast<DIScope>(setjmp.getDebugLoc().getScope()), block))
      Emitter(Emitter::after(setjmp), setjmp).CreateLifetimeEnd(local);
  }
}

// Where the stack pointer that this restores was saved, by way of a temporary.
const Value* saved_by(const Instruction& restore) {
  const Value* temporary = getLoadStorePointerOperand(restore.getOperand(0));
  if (temporary == nullptr) return nullptr;
  const auto store =
      find_if(temporary->users(), [](const User* user) { return isa<StoreInst>(user); });
  return store != temporary->user_end() ? store->getOperand(0) : nullptr;
}

// Once the optimiser knows such an array's length, it drops the restoring of the stack that ends
// it.
void mark_arrays_of_variable_length(Function& function) {
  const std::vector<Instruction*> all = instructions_of(function);
  for (Instruction* instruction : all) {
    auto* array = dyn_cast<AllocaInst>(instruction);
    if (array == nullptr || array->isStaticAlloca() || declared_in(array) == nullptr) continue;
    const DominatorTree dominators(function);
    for (Instruction* each : all) {
      const auto* restore = dyn_cast<IntrinsicInst>(each);
      if (restore == nullptr || restore->getIntrinsicID() != Intrinsic::stackrestore) continue;
      const Value* save = saved_by(*restore);
      if (save == nullptr || !dominators.dominates(save, array) ||
          !dominators.dominates(array, each))
        continue;
      if (!has_marked_life(*array))
        Emitter(array->getNextNode(), *array).CreateLifetimeStart(array);
      Emitter(each).CreateLifetimeEnd(array);
    }
  }
}

}  // namespace

bool is_declared_local(AllocaInst& local) {
  return any_of(FindDbgDeclareUses(&local), [](const DbgDeclareInst* name) {
    return !name->getVariable()->isArtificial() && !name->getVariable()->isParameter();
  });
}

bool has_marked_life(const AllocaInst& local) {
  return any_of(local.users(), [](const User* user) { return isa<LifetimeIntrinsic>(user); });
}

void complete_scopes(Function& function) {
  if (function.getSubprogram() == nullptr || function.isPresplitCoroutine() ||
      is_standard(function))
    return;
  mark_arrays_of_variable_length(function);
  const auto blocks = blocks_of_locals(function);
  // All are surveyed before any is marked, since a marker is an instruction too.
  std::vector<std::pair<AllocaInst*, SourceBlock>> unmarked;
  for (const auto& [local, block] : blocks) {
    if (has_marked_life(*local)) continue;
    const auto same = find_if(unmarked, [&, wanted = block](const auto& each) {
      return blocks.lookup(each.first) == wanted;
    });
    unmarked.emplace_back(local,
                          same != unmarked.end() ? same->second : SourceBlock(function, block));
  }
  for (const auto& [local, block] : unmarked) block.bound(*local);
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    if (call != nullptr && call->hasFnAttr(Attribute::ReturnsTwice) && call->getDebugLoc())
      end_scopes_at(*call, blocks);
  }
}

}  // namespace lifeguard::pass
