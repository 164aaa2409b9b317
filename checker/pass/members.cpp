// A library function that is given one member, and writes on into the next.
#include <llvm/IR/GetElementPtrTypeIterator.h>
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

// A place in an array that is a member.
struct Member {
  const StructType* record = nullptr;
  unsigned number = 0;
  std::uint64_t offset = 0;
  bool is_element = false;  // And not the address of the whole array.
};

// The parts of an address within a global are folded into one constant, less any first members.
Member member_at(const Value* target, const DataLayout& layout) {
  const auto* global = dyn_cast<GlobalVariable>(target);
  if (global != nullptr) return {dyn_cast<StructType>(global->getValueType())};
  const auto* part = dyn_cast<GEPOperator>(target);
  if (part == nullptr || part->getNumIndices() < 2) return {};
  Member member;
  if (part->getSourceElementType()->isArrayTy() && part->getNumIndices() == 2)
    member = member_at(part->getPointerOperand(), layout);
  for (auto step = std::next(gep_type_begin(part)); step != gep_type_end(part); ++step) {
    const auto* index = dyn_cast<ConstantInt>(step.getOperand());
    if (const StructType* record = step.getStructTypeOrNull()) {
      member = {record, static_cast<unsigned>(index->getZExtValue()), 0, isa<Constant>(part)};
    } else if (index != nullptr) {
      member.offset += index->getZExtValue() * layout.getTypeAllocSize(step.getIndexedType());
      member.is_element = true;
    } else {
      member = {};
    }
  }
  return member;
}

// What is left of the member array that the argument points into, or 0. A last member may be meant
// to run on. So may an array of one, and the address of an array, unless it is for text.
std::uint64_t room_at(const Value* target, bool for_text, const CallBase& call) {
  const auto [record, member, offset, is_element] =
      member_at(target, call.getModule()->getDataLayout());
  if (record == nullptr || !record->hasName() || record->getName().startswith("union.") ||
      member >= record->getNumElements() || !(is_element || for_text))
    return 0;
  const auto is_padding = [](Type* type) {
    return type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8);
  };
  const auto later = record->elements().drop_front(member + 1);
  const bool is_last = later.empty() || (record->isPacked() && all_of(later, is_padding));
  Type* array = record->getElementType(member);
  if (is_last || !array->isArrayTy() || array->getArrayNumElements() <= 1) return 0;
  return size_of(array, call) - std::min(offset, size_of(array, call));
}

void mark_member_arguments(CallBase& call) {
  if (auto* fill = dyn_cast<MemIntrinsic>(&call)) {
    Emitter before(&call);
    if (const std::uint64_t room = room_at(fill->getRawDest(), false, call))
      before.mark("__lifeguard_fits", {fill->getLength(), before.getInt64(room)});
    return;
  }
  for (Value* argument : call.args()) {
    const std::uint64_t room =
        room_at(argument, writes_text(call.getCalledFunction()->getName()), call);
    if (room == 0) continue;
    Emitter(&call).mark("__lifeguard_forget_writes", {});
    Emitter after(Emitter::after(call), call);
    after.mark("__lifeguard_writes_fit", {argument, after.getInt64(room)});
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
    if (isa<MemSetInst, MemMoveInst>(call) || calls_system_library(*call))
      mark_member_arguments(*call);
  }
}

}  // namespace lifeguard::pass
