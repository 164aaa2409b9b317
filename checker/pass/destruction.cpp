// Fills objects with junk as they are destroyed, so that a reference which outlives one is caught
// even where the bytes stay allocated.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool makes_calls(Function& function) {
  return any_of(instructions_of(function), [](Instruction* each) {
    return isa<CallBase>(each) && !isa<IntrinsicInst>(each) &&
           as_call_to(each, "__lifeguard_") == nullptr;
  });
}

void fill_destroyed_bytes(Instruction* before, Value* start, std::uint64_t size) {
  Emitter emit(before);
  fill_as_junk(emit, start, emit.getInt64(size), true);
  emit.log(LogKind::write, start, size);
  if (makes_calls(*before->getFunction()))
    cast<CallInst>(before->getPrevNode())
        ->addFnAttr(Attribute::get(emit.getContext(), may_follow_own_free));
}

// An empty class may share its one byte with another object.
void fill_destroyed_object(Function& function, Value* object, std::uint64_t size) {
  if (size <= 1) return;
  for (Instruction* exit : exits_of(function)) fill_destroyed_bytes(exit, object, size);
}

// If this is how a container ends the life of an element that has no destructor, its size.
std::uint64_t size_of_destroyed_element(Function& function) {
  const StringRef name = is_standard(function) ? function.getSubprogram()->getName() : "";
  const bool of_allocator =
      name.startswith("destroy<") && (file_of(function).endswith("/new_allocator.h") ||
                                      file_of(function).endswith("/memory_resource"));
  if (!(of_allocator || name.startswith("destroy_at<")) || makes_calls(function)) return 0;
  const auto parameters = function.getSubprogram()->getTemplateParams();
  const DIType* type = parameters.empty() ? nullptr : parameters[0]->getType();
  return type != nullptr ? type->getSizeInBits() / 8 : 0;
}

struct Members {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;
};

// Where those that the class itself declares lie.
Members own_members(const Function& destructor) {
  Members members;
  const auto* type = dyn_cast<DICompositeType>(destructor.getSubprogram()->getScope());
  for (const DINode* part : type != nullptr ? type->getElements() : DINodeArray()) {
    const auto* member = dyn_cast<DIDerivedType>(part);
    if (member != nullptr && member->getTag() == dwarf::DW_TAG_member && !member->isArtificial() &&
        !member->isStaticMember()) {
      members.begin = std::min(members.begin, member->getOffsetInBits() / 8);
      members.end =
          std::max(members.end, (member->getOffsetInBits() + member->getSizeInBits()) / 8);
    }
  }
  return members;
}

// They are gone before a base's destructor runs, which may be the one that joins a thread.
void fill_members_before_bases(Function& destructor, std::uint64_t size) {
  const std::uint64_t first = own_members(destructor).begin;
  Argument* object = destructor.getArg(0);
  for (Instruction* instruction : instructions_of(destructor)) {
    auto* call = dyn_cast<CallBase>(instruction);
    const Function* callee = callee_of(call);
    if (first >= size || callee == nullptr || !callee->getName().endswith("D2Ev")) continue;
    APInt offset(64, 0);
    const auto* whole =
        dyn_cast<LoadInst>(call->getArgOperand(0)->stripAndAccumulateConstantOffsets(
            destructor.getParent()->getDataLayout(), offset, true));
    const auto keeps_object = [&](const User* user) { return user->getOperand(0) == object; };
    if (whole != nullptr && isa<AllocaInst>(whole->getPointerOperand()) &&
        any_of(whole->getPointerOperand()->users(), keeps_object) && offset.ult(first)) {
      Emitter emit(call);
      fill_destroyed_bytes(call, emit.CreateConstGEP1_64(emit.getInt8Ty(), object, first),
                           size - first);
    }
  }
}

// A variant or an optional has its value first, and then the index or flag that this function sets.
std::uint64_t bytes_before_flag(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    const auto* store = dyn_cast<StoreInst>(instruction);
    const auto* flag =
        store != nullptr ? dyn_cast<GEPOperator>(store->getPointerOperand()) : nullptr;
    APInt offset(64, 0);
    if (flag != nullptr &&
        flag->accumulateConstantOffset(function.getParent()->getDataLayout(), offset))
      return offset.getZExtValue();
  }
  return 0;
}

// Some of the library's classes keep a value in their own bytes, and this may let go of it.
void end_held_value(Function& function) {
  const StringRef symbol = function.getName();
  const StringRef name = function.getSubprogram()->getName();
  const auto at_entry = [&] { return &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(); };
  // A std::function keeps a small callable in two words.
  constexpr std::uint64_t callable_bytes = 2 * sizeof(void*);
  const bool has_small_callable = symbol.startswith("_ZNSt14_Function_base13_Base_manager") &&
                                  symbol.contains("Lb1EE") && !symbol.endswith("Lb0EE");
  if (name == "_M_set_length" &&
      symbol.startswith("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE")) {
    Emitter emit(at_entry());
    emit.call("__lifeguard_string_length", emit.getVoidTy(),
              {function.getArg(0), function.getArg(1)});
  } else if ((name == "_M_reset" &&
              symbol.startswith("_ZNSt8__detail9__variant16_Variant_storage")) ||
             (name == "_M_destroy" && symbol.startswith("_ZNSt22_Optional_payload_base"))) {
    fill_destroyed_object(function, function.getArg(0), bytes_before_flag(function));
  } else if (name == "_M_destroy" && has_small_callable) {
    fill_destroyed_object(function, function.getArg(0), callable_bytes);
  } else if (name.startswith("_M_create<") && has_small_callable) {
    // It is about to be swapped into a function, whose old callable may have been larger.
    Emitter emit(at_entry());
    fill_as_junk(emit, function.getArg(0), emit.getInt64(callable_bytes), true);
  } else if (name == "_M_destroy_data" && symbol.startswith("_ZNSt5dequeI")) {
    // It skips elements that have no destructor.
    for (Instruction* exit : exits_of(function)) {
      Emitter emit(exit);
      emit.call("__lifeguard_deque_range_ends", emit.getVoidTy(),
                {function.getArg(1), function.getArg(2)});
    }
  } else if (symbol == "_ZNSt3any5resetEv") {
    Emitter emit(at_entry());
    Value* storage = emit.CreateConstGEP1_64(emit.getPtrTy(), function.getArg(0), 1);
    fill_destroyed_object(function, storage, sizeof(void*));
  }
}

}  // namespace

void fill_destroyed_objects(Function& function) {
  // The other variants of a destructor call this one.
  if (is_destructor(function) && function.getName().endswith("D2Ev")) {
    std::uint64_t size = function.getArg(0)->getDereferenceableOrNullBytes();
    // A final class's size takes in its tail padding, where a neighbour may live, and its virtual
    // bases, which end later. A second parameter tells of those.
    const std::uint64_t end = own_members(function).end;
    if (end != 0 || function.arg_size() > 1) size = std::min(size, end);
    if (!is_standard(function)) fill_members_before_bases(function, size);
    fill_destroyed_object(function, function.getArg(0), size);
  } else if (const std::uint64_t size = size_of_destroyed_element(function)) {
    fill_destroyed_object(function, function.getArg(function.arg_size() - 1), size);
  } else if (is_standard(function)) {
    end_held_value(function);
  }
}

}  // namespace lifeguard::pass
