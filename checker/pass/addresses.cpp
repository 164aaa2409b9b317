// Finds where an address becomes a number. Threads that hash or compare their own addresses are not
// interchangeable.
//
// This runs after the optimiser, which turns a union, a memcpy or a bit_cast between locals into a
// cast. Where the bytes stay in memory, LogKind::read_number does the job.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

Value* address_in(Value* value) {
  auto* cast = dyn_cast<PtrToIntOperator>(value);
  if (cast != nullptr) return cast->getPointerOperand();
  return value->getType()->isPointerTy() ? value : nullptr;
}

bool relates_addresses(const Instruction& instruction) {
  return (instruction.getOpcode() == Instruction::Sub || isa<ICmpInst>(instruction)) &&
         all_of(instruction.operands(), address_in);
}

// Whether the program computes with the address, and does not just copy it or have it checked.
bool is_computed_with(const Instruction& number) {
  return any_of(number.users(), [](const User* each) {
    const auto* user = cast<Instruction>(each);
    const auto* call = dyn_cast<CallInst>(user);
    const Function* callee = callee_of(call);
    const bool is_checked = callee != nullptr && callee->getName().startswith("__lifeguard_");
    return !is_checked && !isa<StoreInst, IntToPtrInst>(user) && !relates_addresses(*user);
  });
}

// A string asks only whether some characters are its own.
bool is_in_a_string(const DILocation* place) {
  while (place != nullptr && is_standard(place->getFilename()) &&
         !place->getFilename().contains("/basic_string."))
    place = place->getInlinedAt();
  return place != nullptr && is_standard(place->getFilename());
}

void mark_relation(Instruction& relation) {
  const auto* comparison = dyn_cast<ICmpInst>(&relation);
  const DILocation* place = relation.getDebugLoc();
  // The library's distances are all within one container.
  const bool is_harmless = comparison != nullptr
                               ? comparison->isEquality() || is_in_a_string(place)
                               : place == nullptr || is_standard(place->getFilename());
  Value* left = address_in(relation.getOperand(0));
  Value* right = address_in(relation.getOperand(1));
  if (is_harmless || getUnderlyingObject(left) == getUnderlyingObject(right)) return;
  Emitter(&relation).mark(comparison != nullptr ? "__lifeguard_order" : "__lifeguard_distance",
                          {left, right});
}

}  // namespace

void mark_addresses_as_numbers(Function& function) {
  for (Instruction* each : instructions_of(function)) {
    if (each->getType()->isVectorTy()) continue;
    if (relates_addresses(*each)) {
      mark_relation(*each);
    } else if (isa<PtrToIntInst>(each) && is_computed_with(*each)) {
      Emitter(each).mark("__lifeguard_as_number", {each->getOperand(0)});
    }
  }
}

}  // namespace lifeguard::pass
