// A pthread_t, and so a std::thread::id, is a number. Which of two is the smaller differs from
// system to system, so the runtime may turn their order round.
#include "checker/pass/pass.hpp"

namespace lifeguard::pass {

using namespace llvm;

// After the optimiser, a count or an index is seldom a value that came straight from elsewhere.
void vary_order_of_thread_ids(Function& function) {
  const auto may_be_id = [](const Use& side) {
    return side->getType()->isIntegerTy(64) && isa<LoadInst, CallBase, Argument>(side) &&
           !isa<IntrinsicInst>(side);
  };
  for (Instruction* instruction : instructions_of(function)) {
    auto* comparison = dyn_cast<ICmpInst>(instruction);
    if (comparison == nullptr || !comparison->isUnsigned() ||
        !all_of(comparison->operands(), may_be_id))
      continue;
    Emitter emit(comparison);
    Value* left = comparison->getOperand(0);
    Value* right = comparison->getOperand(1);
    // Flipping every bit of both reverses their order.
    Value* flips = emit.call("__lifeguard_id_order", emit.getInt64Ty(), {left, right});
    comparison->setOperand(0, emit.CreateXor(left, flips));
    comparison->setOperand(1, emit.CreateXor(right, flips));
  }
}

}  // namespace lifeguard::pass
