// Locals: forgets those that nothing else can reach, and tells the machine where the others begin
// and end.
#include <llvm/Transforms/Utils/EscapeEnumerator.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

// Collects the markers on a local. False if its address gets out, or an access may miss it.
bool find_private_markers(Value& address, std::int64_t offset, std::uint64_t size,
                          std::vector<Instruction*>& markers) {
  const auto fits = [&](const Value* length) {
    const auto* bytes = dyn_cast<ConstantInt>(length);
    return bytes != nullptr && offset >= 0 && bytes->getZExtValue() <= size &&
           offset + bytes->getZExtValue() <= size;
  };
  return all_of(address.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (CallInst* marker = as_call_to(user, log_marker)) {
      markers.push_back(marker);
      return fits(marker->getArgOperand(1));
    }
    if (auto* part = dyn_cast<GetElementPtrInst>(user)) {
      APInt distance(64, 0);
      return part->accumulateConstantOffset(part->getModule()->getDataLayout(), distance) &&
             find_private_markers(*part, offset + distance.getSExtValue(), size, markers);
    }
    if (isa<StoreInst>(user)) return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, MemIntrinsic, LifetimeIntrinsic>(user);
  });
}

bool gets_out(AllocaInst& local) {
  std::vector<Instruction*> markers;
  return !find_private_markers(local, 0, size_of(local.getAllocatedType(), local), markers);
}

// A noexcept function's handler only ends the program.
bool catches(Instruction* instruction) {
  return as_call_to(instruction, "__cxa_begin_catch") != nullptr;
}

std::uint64_t element_size(Type* type, const DataLayout& layout) {
  return type->isArrayTy() ? layout.getTypeAllocSize(type->getArrayElementType()) : 0;
}

// Replaces the local by one that starts on a granule and has a gap after it.
AllocaInst* with_gap(AllocaInst& local, Value* size) {
  const DataLayout& layout = local.getModule()->getDataLayout();
  Emitter emit(&local);
  const std::uint64_t gap = checker::gap_after(
      local.isArrayAllocation() ? layout.getTypeAllocSize(local.getAllocatedType())
                                : element_size(local.getAllocatedType(), layout));
  const auto* fixed = dyn_cast<ConstantInt>(size);
  AllocaInst* padded =
      fixed != nullptr
          ? emit.CreateAlloca(ArrayType::get(emit.getInt8Ty(),
                                             checker::whole_granules(fixed->getZExtValue()) + gap))
          : emit.CreateAlloca(emit.getInt8Ty(),
                              emit.CreateAdd(size, emit.getInt64(checker::granule + gap)));
  padded->setAlignment(std::max(local.getAlign(), Align(checker::granule)));
  local.replaceAllUsesWith(padded);
  local.eraseFromParent();
  return padded;
}

// Whatever lies in a local outside its lifetime would tell equal states apart.
void clear(Emitter& emit, AllocaInst& local) {
  constexpr std::uint64_t largest_cleared = 1024;
  const std::uint64_t size = size_of(local.getAllocatedType(), local);
  if (size <= largest_cleared) emit.CreateMemSet(&local, emit.getInt8(0), size, local.getAlign());
}

// Without clang's own markers, no two locals share their bytes, so a stale pointer is seen.
// An exception may have left the scope of one of the library's, which then ends with the frame.
void bound_local(AllocaInst& original, Instruction* entry, bool function_catches) {
  Emitter measure(&original);
  const DataLayout& layout = original.getModule()->getDataLayout();
  Value* size =
      measure.CreateMul(measure.CreateZExt(original.getArraySize(), measure.getInt64Ty()),
                        measure.getInt64(layout.getTypeAllocSize(original.getAllocatedType())));
  AllocaInst& local = *with_gap(original, size);
  const bool is_static = local.isStaticAlloca();
  Emitter at_entry(is_static ? entry : local.getNextNode());
  if (is_static) clear(at_entry, local);
  bool is_scoped = false;
  for (User* user : make_early_inc_range(local.users())) {
    auto* edge = dyn_cast<LifetimeIntrinsic>(user);
    if (edge == nullptr) continue;
    const bool begins = edge->getIntrinsicID() == Intrinsic::lifetime_start;
    is_scoped |= begins;
    Emitter emit(edge);
    emit.log(begins ? LogKind::begin_local : LogKind::end_local, &local, size);
    if (!begins && is_static) clear(emit, local);
  }
  if (!is_scoped) at_entry.log(LogKind::begin_local, &local, size);
  if (!is_static || (is_scoped && !function_catches)) return;
  for (Instruction* exit : exits_of(*local.getFunction()))
    Emitter(exit).log(LogKind::end_local, &local, size);
}

// Where frames or variable-length arrays have ended without a word.
Instruction* after_unwinding(Instruction& instruction) {
  if (isa<LandingPadInst>(instruction)) return instruction.getNextNode();
  const auto* call = dyn_cast<CallBase>(&instruction);
  const bool unwinds = call != nullptr && (call->getIntrinsicID() == Intrinsic::stackrestore ||
                                           call->hasFnAttr(Attribute::ReturnsTwice));
  return unwinds ? Emitter::after(instruction) : nullptr;
}

// Where no checker runs, the hook gives no block, and the local stays in the frame.
void move_to_own_block(AllocaInst& local, Instruction& frame) {
  const std::uint64_t size =
      local.getModule()->getDataLayout().getTypeAllocSize(local.getAllocatedType());
  const SmallVector<Use*, 16> uses(make_pointer_range(local.uses()));
  Emitter emit(frame.getNextNode());
  Value* block = emit.call("__lifeguard_new_local", emit.getPtrTy(),
                           {emit.getInt64(size), emit.getInt64(local.getAlign().value())});
  Value* place = emit.CreateSelect(emit.CreateIsNull(block), &local, block);
  for (Use* use : uses) use->set(place);
  for (Instruction* instruction : instructions_of(*local.getFunction())) {
    const auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr) continue;
    if (call->getIntrinsicID() == Intrinsic::coro_free) {
      Emitter(instruction)
          .call("__lifeguard_delete_local", emit.getVoidTy(), {block, emit.getInt64(size)});
    } else if (call->isLifetimeStartOrEnd() && call->getArgOperand(1) == place) {
      const bool begins = call->getIntrinsicID() == Intrinsic::lifetime_start;
      Emitter(instruction).log(begins ? LogKind::begin_local : LogKind::end_local, block, size);
      instruction->eraseFromParent();
    }
  }
}

}  // namespace

// A coroutine's frame is one heap block, within which no local could end before the others.
void separate_coroutine_locals(Function& function) {
  if (!function.isPresplitCoroutine()) return;
  const std::vector<Instruction*> all = instructions_of(function);
  const auto frame = find_if(all, [](const Instruction* each) {
    const auto* call = dyn_cast<IntrinsicInst>(each);
    return call != nullptr && call->getIntrinsicID() == Intrinsic::coro_begin;
  });
  SmallVector<AllocaInst*, 8> locals;
  for (Instruction* instruction : all) {
    auto* local = dyn_cast<AllocaInst>(instruction);
    if (local != nullptr && local->isStaticAlloca() && has_marked_life(*local) &&
        is_declared_local(*local) && gets_out(*local)) {
      locals.push_back(local);
    }
  }
  for (AllocaInst* local : locals) move_to_own_block(*local, **frame);
}

// clang lets an exception leave a function without ending its locals, unless it has destructors to
// run. Once the function is inlined, they would live on in its caller's frame.
void end_locals_when_unwinding(Function& function) {
  Function* personality = function.getParent()->getFunction("__gxx_personality_v0");
  if (personality == nullptr || function.doesNotThrow() || function.isPresplitCoroutine() ||
      is_standard(function))
    return;
  SmallVector<AllocaInst*, 8> locals;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local != nullptr && !local->isArrayAllocation() && gets_out(*local))
      locals.push_back(local);
  }
  if (locals.empty()) return;
  if (!function.hasPersonalityFn()) function.setPersonalityFn(personality);
  EscapeEnumerator escapes(function);
  while (const IRBuilder<>* escape = escapes.Next()) {
    Instruction* exit = &*escape->GetInsertPoint();
    if (!isa<ResumeInst>(exit)) continue;
    for (AllocaInst* local : locals)
      Emitter(exit).log(LogKind::end_local, local, size_of(local->getAllocatedType(), *local));
  }
}

bool unmark_private_locals(Function& function) {
  bool changed = false;
  std::vector<Instruction*> markers;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local == nullptr || local->isArrayAllocation()) continue;
    markers.clear();
    // A large one may overflow its stack, so the machine must hear of it.
    constexpr std::uint64_t largest_private = 1024;
    const std::uint64_t size = size_of(local->getAllocatedType(), *local);
    if (size > largest_private || !find_private_markers(*local, 0, size, markers)) continue;
    for (Instruction* marker : markers) marker->eraseFromParent();
    changed |= !markers.empty();
  }
  return changed;
}

void bound_locals(Function& function) {
  const std::vector<Instruction*> original = instructions_of(function);
  Instruction* entry = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  Instruction* frame = Emitter(entry).CreateIntrinsic(Intrinsic::stacksave, {}, {});
  const bool function_catches = any_of(original, catches);
  bool grows = false;
  for (Instruction* instruction : original) {
    if (Instruction* place = after_unwinding(*instruction)) {
      Emitter(place, *instruction).log_stack_pointer(LogKind::unwound);
    } else if (auto* local = dyn_cast<AllocaInst>(instruction)) {
      if (local->isStaticAlloca() && frame->comesBefore(local)) local->moveBefore(frame);
      if (!local->isStaticAlloca() && local->getParent() == frame->getParent() &&
          local->comesBefore(frame)) {
        local->moveAfter(frame);
      }
      grows |= !local->isStaticAlloca();
      bound_local(*local, frame, function_catches);
    }
  }
  for (Instruction* instruction : instructions_of(function)) {
    if (instruction->isLifetimeStartOrEnd()) instruction->eraseFromParent();
  }
  if (!grows) return static_cast<void>(frame->eraseFromParent());
  for (Instruction* exit : exits_of(function)) Emitter(exit).log(LogKind::unwound, frame);
}

}  // namespace lifeguard::pass
