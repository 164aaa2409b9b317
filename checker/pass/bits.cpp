// Setting some bits of a junk word leaves it junk no longer, although the others are still
// unwritten. So the runtime is told which bits are set, and which are used.
#include <llvm/IR/PatternMatch.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

std::uint64_t bits_used(Value& value) {
  using namespace PatternMatch;
  constexpr unsigned widest = 64;
  std::uint64_t used = 0;
  for (User* user : value.users()) {
    std::uint64_t constant = 0;
    if (isa<ZExtInst, SExtInst>(user)) {
      used |= bits_used(*user);
    } else if (match(user, m_c_And(m_Specific(&value), m_ConstantInt(constant)))) {
      used |= constant;
    } else if (match(user, m_Shr(m_Specific(&value), m_ConstantInt(constant))) &&
               constant < widest) {
      used |= bits_used(*user) << constant;
    } else if (match(user, m_Shl(m_Specific(&value), m_ConstantInt(constant))) &&
               constant < widest) {
      used |= bits_used(*user) >> constant;
    } else {
      used = UINT64_MAX;
    }
  }
  return used &
         maskTrailingOnes<std::uint64_t>(std::min(value.getType()->getIntegerBitWidth(), widest));
}

// The only use of the value, past any widening.
Use* sole_use(Value* value) {
  while (value->hasOneUse() && isa<ZExtInst, SExtInst>(value->user_back()))
    value = value->user_back();
  return value->hasOneUse() ? &*value->use_begin() : nullptr;
}

}  // namespace

Instruction* bits_set_in_place(LoadInst& load) {
  const Use* use = sole_use(&load);
  auto* first = use != nullptr ? cast<Instruction>(use->getUser()) : nullptr;
  const auto masks = [](const Instruction* each) {
    return each->getOpcode() == Instruction::And || each->getOpcode() == Instruction::Or;
  };
  if (first == nullptr || !masks(first)) return nullptr;
  Instruction* last = first;
  while (last->hasOneUse() && (masks(last) || isa<TruncInst>(last))) last = last->user_back();
  const auto* store = dyn_cast<StoreInst>(last);
  return store != nullptr &&
                 is_same_expression(store->getPointerOperand(), load.getPointerOperand())
             ? first
             : nullptr;
}

void mark_bits(LoadInst& load, bool is_consumed) {
  if (!load.getType()->isIntegerTy() || load.getType()->getIntegerBitWidth() > 64) return;
  const std::uint64_t whole = maskTrailingOnes<std::uint64_t>(load.getType()->getIntegerBitWidth());
  const auto tell = [&](Emitter& emit, StringRef hook, Value* bits) {
    emit.mark(hook, {load.getPointerOperand(), emit.CreateZExt(&load, emit.getInt64Ty()),
                     emit.CreateZExtOrTrunc(bits, emit.getInt64Ty()), emit.getInt64(whole)});
  };
  if (Instruction* change = bits_set_in_place(load)) {
    Value* other = change->getOperand(1 - sole_use(&load)->getOperandNo());
    Emitter emit(change);
    tell(emit, "__lifeguard_bits_set",
         change->getOpcode() == Instruction::And ? emit.CreateNot(other) : other);
  } else if (const Use* use = sole_use(&load);
             use != nullptr && is_consumed &&
             cast<Instruction>(use->getUser())->getOpcode() == Instruction::And) {
    auto* test = cast<Instruction>(use->getUser());
    Emitter emit(test);
    tell(emit, "__lifeguard_bits_used", test->getOperand(1 - use->getOperandNo()));
  } else if (const std::uint64_t used = bits_used(load); is_consumed && used != whole) {
    Emitter emit(load.getNextNode(), load);
    tell(emit, "__lifeguard_bits_used", emit.getInt64(used));
  }
}

}  // namespace lifeguard::pass
