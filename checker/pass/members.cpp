// A library function that is given one member, and writes on into the next.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool writes_text(StringRef name) {
  return name.startswith("st") || name.contains("printf") || name.contains("scanf") ||
         name.contains("gets");
}

// The length of the member array that the argument names, or 0. A last member may be meant to run
// on, and so may the address of an array, unless it is for text.
std::uint64_t room_at(const Value* target, bool for_text, const CallBase& call) {
  const auto* part = dyn_cast<GEPOperator>(target);
  if (part != nullptr && part->getSourceElementType()->isArrayTy() && part->hasAllZeroIndices()) {
    part = dyn_cast<GEPOperator>(target = part->getPointerOperand());
  } else if (!for_text) {
    return 0;
  }
  const auto* global = dyn_cast<GlobalVariable>(target);
  Type* outer = global != nullptr                               ? global->getValueType()
                : part != nullptr && part->getNumIndices() == 2 ? part->getSourceElementType()
                                                                : nullptr;
  const auto* record = dyn_cast_or_null<StructType>(outer);
  if (record == nullptr || !record->hasName() || record->getName().startswith("union.")) return 0;
  const auto member =
      global != nullptr ? 0 : cast<ConstantInt>(part->getOperand(2))->getZExtValue();
  const auto is_padding = [](Type* type) {
    return type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8);
  };
  const auto later =
      record->elements().drop_front(std::min<std::size_t>(member + 1, record->getNumElements()));
  const bool is_last = later.empty() || (record->isPacked() && all_of(later, is_padding));
  return !is_last && record->getElementType(member)->isArrayTy()
             ? size_of(record->getElementType(member), call)
             : 0;
}

void mark_member_arguments(CallBase& call) {
  for (Value* argument : call.args()) {
    const std::uint64_t room =
        room_at(argument, writes_text(call.getCalledFunction()->getName()), call);
    if (room == 0) continue;
    Emitter before(&call);
    if (auto* fill = dyn_cast<MemSetInst>(&call)) {
      before.mark("__lifeguard_fits", {fill->getLength(), before.getInt64(room)});
    } else {
      before.mark("__lifeguard_forget_writes", {});
      Emitter after(Emitter::after(call), call);
      after.mark("__lifeguard_writes_fit", {argument, after.getInt64(room)});
    }
  }
}

// pthread_join(thread, (void**)&status) writes a whole pointer, over whatever follows an int.
void mark_result_fits(CallBase& call) {
  const StringRef name = call.getCalledFunction()->getName();
  const auto* place = name.startswith("pthread_") && name.contains("join") && call.arg_size() >= 2
                          ? dyn_cast<GEPOperator>(call.getArgOperand(1))
                          : nullptr;
  if (place == nullptr || place->getNumIndices() < 2 ||
      !place->getResultElementType()->isIntegerTy(32))
    return;
  Emitter emit(&call);
  emit.mark("__lifeguard_fits", {emit.getInt64(sizeof(void*)), emit.getInt64(sizeof(int))});
}

}  // namespace

void check_members(Function& function) {
  if (is_standard(function)) return;
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    const Function* callee = callee_of(call);
    if (callee == nullptr || !callee->isDeclaration()) continue;
    mark_result_fits(*call);
    if (isa<MemSetInst>(call) || calls_system_library(*call)) mark_member_arguments(*call);
  }
}

}  // namespace lifeguard::pass
