// Elements that are missed although the bytes belong to a live object, where neither clang's check
// of array bounds nor libstdc++'s assertions look.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool is_assigned_once(const AllocaInst& variable) {
  return isAllocaPromotable(&variable) &&
         count_if(variable.users(), [](const User* user) { return isa<StoreInst>(user); }) == 1;
}

// Where the element is used by way of a pointer variable or a reference.
void find_uses(Value& element, bool is_direct, const DominatorTree& dominators,
               SmallVectorImpl<Instruction*>& found) {
  for (Use& use : element.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    auto* member = dyn_cast<GetElementPtrInst>(user);
    const auto* call = dyn_cast<CallBase>(user);
    if (getLoadStorePointerOperand(user) == &element) {
      if (!is_direct) found.push_back(user);
    } else if (member != nullptr && member->getSourceElementType()->isStructTy() &&
               member->getNumIndices() > 1) {
      find_uses(*member, is_direct, dominators, found);
    } else if (isa<StoreInst>(user)) {
      auto* variable = dyn_cast<AllocaInst>(user->getOperand(1));
      if (variable == nullptr || !is_assigned_once(*variable)) continue;
      for (User* copy : variable->users()) {
        // Any other load may get what an earlier round of a loop stored.
        if (isa<LoadInst>(copy) && dominators.dominates(user, cast<Instruction>(copy)))
          find_uses(*copy, false, dominators, found);
      }
    } else if (call != nullptr && call->isArgOperand(&use) &&
               (call->getParamDereferenceableBytes(use.getOperandNo()) != 0 ||
                call->getParamDereferenceableOrNullBytes(use.getOperandNo()) != 0)) {
      found.push_back(user);
    }
  }
}

void check_index(Instruction* before, Value* index, std::uint64_t count) {
  Emitter emit(before);
  emit.mark("__lifeguard_index", {emit.CreateSExt(index, emit.getInt64Ty()), emit.getInt64(count)});
}

// &array[count] is legal, so clang lets it pass whatever is done with it next.
void check_elements_taken_by_address(Function& function) {
  const DominatorTree dominators(function);
  for (Instruction* instruction : instructions_of(function)) {
    auto* element = dyn_cast<GetElementPtrInst>(instruction);
    const auto* array =
        element != nullptr ? dyn_cast<ArrayType>(element->getSourceElementType()) : nullptr;
    // An array of one may be meant to run on.
    if (array == nullptr || array->getNumElements() <= 1 || element->getNumIndices() != 2 ||
        isa<Constant>(element->getOperand(2)))
      continue;
    SmallVector<Instruction*, 4> uses;
    find_uses(*element, true, dominators, uses);
    for (Instruction* use : uses) {
      if (dominators.dominates(element, use))
        check_index(use, element->getOperand(2), array->getNumElements());
    }
  }
}

// pointer[index] may jump the gap after an object. Bytes may be a distance between two objects.
void check_indexed_pointers(Function& function) {
  const DominatorTree dominators(function);
  for (Instruction* instruction : instructions_of(function)) {
    auto* element = dyn_cast<GetElementPtrInst>(instruction);
    if (element == nullptr || element->getNumIndices() != 1 || element->getType()->isVectorTy() ||
        size_of(element->getSourceElementType(), *element) <= 1)
      continue;
    const auto* index = dyn_cast<ConstantInt>(element->getOperand(1));
    if (index != nullptr && index->getValue().abs().ule(1)) continue;
    SmallVector<Instruction*, 4> uses;
    find_uses(*element, false, dominators, uses);
    for (Instruction* use : uses) {
      if (dominators.dominates(element, use))
        Emitter(use).mark("__lifeguard_reach", {element->getPointerOperand(), element});
    }
  }
}

bool is_of_list_iterator(const Function& function) {
  StringRef symbol = function.getName();
  return (symbol.consume_front("_ZNKSt") || symbol.consume_front("_ZNSt")) &&
         (symbol.startswith("14_List_iteratorI") || symbol.startswith("20_List_const_iteratorI"));
}

// A list is a ring, so nothing stops an iterator at its ends.
void check_steps_along_lists(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    const Function* callee = callee_of(call);
    if (callee == nullptr || !is_of_list_iterator(*callee)) continue;
    const StringRef name = callee->getName().drop_back();
    if (!name.endswith("EppE") && !name.endswith("EmmE")) continue;
    Emitter emit(call);
    emit.call("__lifeguard_list_step", emit.getVoidTy(),
              {emit.CreateLoad(emit.getPtrTy(), call->getArgOperand(0)),
               emit.getInt32(name.endswith("EppE") ? 1 : 0)});
  }
}

void check_library_operator(Function& function) {
  StringRef symbol = function.getName();
  if (!symbol.consume_front("_ZNKSt") && !symbol.consume_front("_ZNSt")) return;
  Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto check_node = [&](StringRef hook) {
    emit.call(hook, emit.getVoidTy(), {emit.CreateLoad(emit.getPtrTy(), function.getArg(0))});
  };
  const bool follows = symbol.endswith("EdeEv") || symbol.endswith("EptEv");
  const bool subscripts = symbol.endswith("EixEm");
  // The reference to a bit may be returned through a first, hidden parameter.
  const auto from_last = [&](unsigned back) { return function.getArg(function.arg_size() - back); };
  std::uint64_t bits = 0;
  if (follows && (symbol.startswith("17_Rb_tree_iteratorI") ||
                  symbol.startswith("23_Rb_tree_const_iteratorI"))) {
    check_node("__lifeguard_tree_element");
  } else if (follows && is_of_list_iterator(function)) {
    check_node("__lifeguard_list_element");
  } else if (subscripts && symbol.startswith("6vectorIbSaIbEE")) {
    emit.call("__lifeguard_bit_index", emit.getVoidTy(), {from_last(2), from_last(1)});
  } else if (subscripts && symbol.consume_front("6bitsetILm") && !symbol.consumeInteger(10, bits)) {
    check_index(&*emit.GetInsertPoint(), from_last(1), bits);
  }
}

}  // namespace

void check_indices(Function& function) {
  // Elsewhere the library goes round the ring on purpose.
  if (!is_standard(function) || function.getName().startswith("_ZSt9__advanceI"))
    check_steps_along_lists(function);
  if (is_standard(function)) return check_library_operator(function);
  check_elements_taken_by_address(function);
  check_indexed_pointers(function);
}

}  // namespace lifeguard::pass
