// Hands atomic and volatile accesses, and fences, to the machine.
#include <llvm/ADT/bit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <bit>
#include <optional>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;
using checker::AtomicKind;
using checker::AtomicShape;
using checker::Order;

Order order_of(AtomicOrdering ordering) {
  switch (ordering) {
    case AtomicOrdering::Acquire:
      return Order::acquire;
    case AtomicOrdering::Release:
      return Order::release;
    case AtomicOrdering::AcquireRelease:
      return Order::acq_rel;
    case AtomicOrdering::SequentiallyConsistent:
      return Order::seq_cst;
    default:
      return Order::relaxed;
  }
}

std::optional<AtomicKind> atomic_kind_of(AtomicRMWInst::BinOp operation) {
  constexpr std::pair<AtomicRMWInst::BinOp, AtomicKind> kinds[]{
      {AtomicRMWInst::Xchg, AtomicKind::exchange}, {AtomicRMWInst::Add, AtomicKind::add},
      {AtomicRMWInst::Sub, AtomicKind::subtract},  {AtomicRMWInst::And, AtomicKind::bit_and},
      {AtomicRMWInst::Or, AtomicKind::bit_or},     {AtomicRMWInst::Xor, AtomicKind::bit_xor},
      {AtomicRMWInst::Nand, AtomicKind::nand}};
  for (const auto& [known, kind] : kinds) {
    if (known == operation) return kind;
  }
  return std::nullopt;
}

// Returns the value read.
Value* emit_atomic(Emitter& emit, AtomicShape shape, Value* address, Type* type,
                   Value* operand = nullptr, Value* expected = nullptr) {
  const DataLayout& layout = emit.module().getDataLayout();
  shape.size = layout.getTypeStoreSize(type);
  Type* wide = emit.getInt128Ty();
  const auto widened = [&](Value* value) {
    return value == nullptr ? ConstantInt::get(wide, 0)
                            : emit.CreateZExt(emit.bits_of(value), wide);
  };
  Value* old = emit.call("__lifeguard_atomic", wide,
                         {address, emit.getInt64(bit_cast<std::uint64_t>(shape)), widened(operand),
                          widened(expected)});
  return emit.CreateBitOrPointerCast(
      emit.CreateTrunc(old, emit.getIntNTy(layout.getTypeSizeInBits(type))), type);
}

// Minimum, maximum and floating-point updates are a loop, as on most processors.
Value* emit_update_loop(AtomicRMWInst& update) {
  Type* type = update.getType();
  Value* address = update.getPointerOperand();
  BasicBlock* before = update.getParent();
  BasicBlock* loop = before->splitBasicBlock(&update);
  BasicBlock* done = loop->splitBasicBlock(&update);
  Emitter emit(loop->getTerminator(), update);
  Value* guess = emit_atomic(emit, {}, address, type);
  Value* wanted = buildAtomicRMWValue(update.getOperation(), emit, guess, update.getValOperand());
  Value* old =
      emit_atomic(emit, {.kind = AtomicKind::strong_swap, .order = order_of(update.getOrdering())},
                  address, type, wanted, guess);
  emit.CreateCondBr(emit.CreateICmpEQ(emit.bits_of(old), emit.bits_of(guess)), done, loop);
  loop->getTerminator()->eraseFromParent();
  return old;
}

Value* emit_swap(AtomicCmpXchgInst& swap) {
  Emitter emit(&swap);
  Value* expected = swap.getCompareOperand();
  Value* old =
      emit_atomic(emit,
                  {.kind = swap.isWeak() ? AtomicKind::weak_swap : AtomicKind::strong_swap,
                   .order = order_of(swap.getSuccessOrdering()),
                   .failure_order = order_of(swap.getFailureOrdering())},
                  swap.getPointerOperand(), expected->getType(), swap.getNewValOperand(), expected);
  Value* swapped =
      swap.isWeak() ? emit.CreateIsNotNull(emit.call("__lifeguard_swapped", emit.getInt32Ty(), {}))
                    : emit.CreateICmpEQ(old, expected);
  return emit.CreateInsertValue(emit.CreateInsertValue(PoisonValue::get(swap.getType()), old, 0),
                                swapped, 1);
}

bool fits_one_access(Type* type, const Instruction& access) {
  const std::uint64_t size = size_of(type, access);
  return (type->isIntOrPtrTy() || type->isFloatingPointTy()) && size <= 16 && isPowerOf2_64(size);
}

bool is_only_loaded_and_stored(const Value* address) {
  return isa<AllocaInst>(address) && all_of(address->uses(), [](const Use& use) {
           const auto* user = cast<Instruction>(use.getUser());
           return isa<LoadInst>(user) || user->isLifetimeStartOrEnd() ||
                  (isa<StoreInst>(user) &&
                   use.getOperandNo() == StoreInst::getPointerOperandIndex());
         });
}

// A volatile access is a relaxed one: it is really made, and orders nothing.
void replace_load_or_store(Instruction& access, AtomicOrdering ordering) {
  auto* store = dyn_cast<StoreInst>(&access);
  Value* address = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  const bool is_volatile = ordering == AtomicOrdering::NotAtomic;
  if (is_volatile && is_only_loaded_and_stored(address)) return;
  if (is_volatile && !fits_one_access(type, access)) {
    return Emitter(access.getNextNode(), access)
        .log(store != nullptr ? LogKind::write : LogKind::read, address, size_of(type, access));
  }
  Emitter emit(&access);
  Value* old = emit_atomic(emit,
                           {.kind = store != nullptr ? AtomicKind::store : AtomicKind::load,
                            .order = order_of(ordering),
                            .is_volatile = is_volatile},
                           address, type, store != nullptr ? store->getValueOperand() : nullptr);
  if (store == nullptr) access.replaceAllUsesWith(old);
  access.eraseFromParent();
}

Value* replacement_for(AtomicRMWInst& update) {
  const std::optional kind = atomic_kind_of(update.getOperation());
  if (!kind) return emit_update_loop(update);
  Emitter emit(&update);
  return emit_atomic(emit, {.kind = *kind, .order = order_of(update.getOrdering())},
                     update.getPointerOperand(), update.getType(), update.getValOperand());
}

// The check for junk does not count: whichever addition comes first finds it.
bool is_ignored(Value& result) {
  return all_of(result.users(), [](User* user) {
    return as_call_to(user, use_marker) != nullptr ||
           (isa<CastInst, BinaryOperator>(user) && !cast<Instruction>(user)->isIntDivRem() &&
            is_ignored(*user));
  });
}

}  // namespace

// Additions commute, and so do arrivals at a barrier, as long as nobody looks at what they answer.
void mark_ignored_results(Function& function) {
  constexpr StringLiteral barrier_wait = "pthread_barrier_wait";
  for (Instruction* instruction : instructions_of(function)) {
    if (!isa<CallInst>(instruction) || !is_ignored(*instruction)) continue;
    if (CallInst* atomic = as_call_to(instruction, "__lifeguard_atomic")) {
      const auto* word = dyn_cast<ConstantInt>(atomic->getArgOperand(1));
      if (word == nullptr) continue;
      auto shape = std::bit_cast<AtomicShape>(word->getZExtValue());
      shape.ignores_result = shape.kind == AtomicKind::add || shape.kind == AtomicKind::subtract;
      atomic->setArgOperand(1, ConstantInt::get(word->getType(), bit_cast<std::uint64_t>(shape)));
    } else if (const CallInst* call = as_call_to(instruction, barrier_wait);
               call != nullptr && call->getCalledFunction()->getName() == barrier_wait) {
      Emitter(instruction).mark("__lifeguard_ignores_serial", {});
    }
  }
}

void replace_atomics(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (auto* load = dyn_cast<LoadInst>(instruction); load != nullptr && !load->isSimple()) {
      replace_load_or_store(*load, load->getOrdering());
    } else if (auto* store = dyn_cast<StoreInst>(instruction);
               store != nullptr && !store->isSimple()) {
      replace_load_or_store(*store, store->getOrdering());
    } else if (auto* update = dyn_cast<AtomicRMWInst>(instruction)) {
      update->replaceAllUsesWith(replacement_for(*update));
      update->eraseFromParent();
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction)) {
      swap->replaceAllUsesWith(emit_swap(*swap));
      swap->eraseFromParent();
    } else if (auto* fence = dyn_cast<FenceInst>(instruction);
               fence != nullptr && fence->getSyncScopeID() != SyncScope::SingleThread) {
      Emitter emit(fence);
      emit.call("__lifeguard_fence", emit.getVoidTy(),
                {emit.getInt32(static_cast<int>(order_of(fence->getOrdering())))});
      fence->eraseFromParent();
    }
  }
}

}  // namespace lifeguard::pass
