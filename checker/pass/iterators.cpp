// A container can invalidate an iterator whose element stays alive. So the machine is told which of
// the program's locals are iterators, and destroys them when that happens.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;
using checker::Container;

constexpr StringLiteral string_class = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";

// To ask whether the characters have moved is fine, be it here or in a function that is lent the
// pointer.
bool may_compare(const User* user) {
  if (isa<CallBase>(user)) return !isa<IntrinsicInst>(user);
  return isa<LoadInst>(user) &&
         any_of(user->users(), [](const User* next) { return isa<ICmpInst, PtrToIntInst>(next); });
}

bool gives_letters_of_string(const Value* value) {
  const auto* call = dyn_cast<CallBase>(value);
  const Function* callee = callee_of(call);
  const auto is = [&](StringRef accessor) { return callee->getName().endswith(accessor); };
  return callee != nullptr && callee->getName().contains(string_class) &&
         (is("5c_strEv") || is("4dataEv") || is("ixEm") || is("2atEm") || is("5frontEv") ||
          is("4backEv"));
}

// A short string's characters lie in the string itself, where they do not outlive its growing.
bool points_into_string(const AllocaInst& local) {
  return none_of(local.users(), may_compare) && any_of(local.users(), [](const User* user) {
           return isa<StoreInst>(user) && gives_letters_of_string(user->getOperand(0));
         });
}

bool asks_view_for_its_address(User* user) {
  const CallInst* call = as_call_to(user, "_ZNKSt17basic_string_view");
  return call != nullptr && call->getCalledFunction()->getName().endswith("4dataEv") &&
         any_of(call->users(), [](const User* next) { return isa<ICmpInst, PtrToIntInst>(next); });
}

std::optional<Container> container_of(AllocaInst& local) {
  const auto names = FindDbgDeclareUses(&local);
  if (names.empty()) return std::nullopt;
  if (points_into_string(local)) return Container::contiguous;
  if (!local.getAllocatedType()->isStructTy()) return std::nullopt;
  const DIType* type = names.front()->getVariable()->getType();
  while (const auto* alias = dyn_cast_or_null<DIDerivedType>(type)) type = alias->getBaseType();
  if (type == nullptr || !is_standard(type->getFilename())) return std::nullopt;
  StringRef name = type->getName();
  // A reverse iterator holds only the iterator that it is made from.
  if (name.consume_front("reverse_iterator<")) name = name.split("::").second;
  const StringRef variable = names.front()->getVariable()->getName();
  if (name.startswith("_Node_iterator<") || name.startswith("_Node_const_iterator<"))
    return Container::hash_table;
  // Whatever invalidates a range-for's iterator invalidates its end too, which changes less.
  if (variable.startswith("__begin")) return std::nullopt;
  if (name.startswith("_Deque_iterator<")) return Container::deque;
  const bool of_array =
      name.startswith("__normal_iterator<") &&
      (name.contains("*, std::vector<") || name.contains("*, std::__cxx11::basic_string<char,") ||
       name.contains("*, std::basic_string<char,"));
  const bool is_view = name.startswith("basic_string_view<char,") &&
                       none_of(local.users(), asks_view_for_its_address);
  return of_array || is_view ? std::optional(Container::contiguous) : std::nullopt;
}

// Assigning to an invalid iterator is fine, and so is lending it to a function that may.
bool uses_its_operands(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !is_standard(*callee)) return false;
  const StringRef name = callee->getSubprogram()->getName();
  return name.startswith("operator") && name.split('<').first != "operator=" &&
         !name.startswith("operator()") &&
         (file_of(*callee).endswith("/stl_iterator.h") ||
          file_of(*callee).endswith("/stl_deque.h") ||
          file_of(*callee).endswith("/hashtable_policy.h"));
}

void watch(AllocaInst& iterator, Container container) {
  const auto announce = [&](Instruction* before) {
    Emitter emit(before);
    emit.mark("__lifeguard_new_iterator", {&iterator, emit.getInt32(static_cast<int>(container))});
  };
  if (!has_marked_life(iterator)) announce(FindDbgDeclareUses(&iterator).front());
  for (User* each : SmallVector<User*, 16>(iterator.users())) {
    auto* call = dyn_cast<CallBase>(each);
    if (call == nullptr) continue;
    if (call->getIntrinsicID() == Intrinsic::lifetime_start) {
      announce(call->getNextNode());
    } else if (uses_its_operands(*call)) {
      Emitter emit(call);
      emit.mark("__lifeguard_iterator", {emit.CreateLoad(emit.getPtrTy(), &iterator)});
    }
  }
}

// Both operands are references to an iterator, which is one pointer.
void mark_comparison_of_iterators(CallBase& call) {
  static const Regex of_trees("^_ZSt(eq|ne)RKSt(17_Rb_tree|23_Rb_tree_const)_iteratorI");
  static const Regex of_lists("^_ZSt(eq|ne)RKSt(14_List|20_List_const)_iteratorI");
  static const Regex of_arrays("^_ZN9__gnu_cxx(eq|ne|lt|gt|le|ge|ss|mi)IP.*__normal_iterator");
  const StringRef callee = call.getCalledFunction()->getName();
  if (call.arg_size() != 2 || !(callee.startswith("_ZSt") || callee.startswith("_ZN9__gnu")))
    return;
  const char* hook = of_trees.match(callee)    ? "__lifeguard_same_tree"
                     : of_lists.match(callee)  ? "__lifeguard_same_list"
                     : of_arrays.match(callee) ? "__lifeguard_same_array"
                                               : nullptr;
  if (hook == nullptr) return;
  Emitter emit(&call);
  emit.call(hook, emit.getVoidTy(),
            {emit.CreateLoad(emit.getPtrTy(), call.getArgOperand(0)),
             emit.CreateLoad(emit.getPtrTy(), call.getArgOperand(1))});
}

// The elements from the position on move, if the size changes.
void mark_shift(Function& function) {
  Emitter entry(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* position = entry.CreateBitOrPointerCast(function.getArg(1), entry.getPtrTy());
  Value* old_end = entry.call("__lifeguard_vector_end", entry.getPtrTy(), {position});
  for (Instruction* exit : exits_of(function)) {
    Emitter emit(exit);
    emit.call("__lifeguard_vector_shifted", emit.getVoidTy(), {position, old_end});
  }
}

// Where std::copy, std::move and their backward twins end up, once iterators have become pointers.
bool copies_an_array(const Function& function) {
  const DISubprogram& source = *function.getSubprogram();
  const StringRef name = source.getName().split('<').first;
  if (name != "__copy_move_a2" && name != "__copy_move_backward_a2") return false;
  const DITemplateParameterArray parameters = source.getTemplateParams();
  return parameters.size() == 3 &&
         all_of(drop_begin(parameters), [](const DITemplateParameter* iterator) {
           return iterator->getType()->getTag() == dwarf::DW_TAG_pointer_type;
         });
}

// The hooks know a container's layout only with the standard allocator.
bool has_plain_owner(const Function& function) {
  const DIScope* owner = function.getSubprogram()->getScope();
  StringRef name = owner != nullptr ? owner->getName() : "";
  if (!name.consume_back("> >")) return false;
  // Back to the name of its last argument.
  for (int depth = 1; depth > 0 && !name.empty(); name = name.drop_back())
    depth += name.back() == '>' ? 1 : name.back() == '<' ? -1 : 0;
  return name.endswith(", std::allocator");
}

// Of the container whose member this is. 0 if the debug information does not say.
std::uint64_t size_of_element(const Function& function) {
  const auto* owner = dyn_cast<DICompositeType>(function.getSubprogram()->getScope());
  if (owner == nullptr || owner->getTemplateParams().empty()) return 0;
  return owner->getTemplateParams()[0]->getType()->getSizeInBits() / 8;
}

// A container must be given positions of its own.
void mark_ownership(Function& function) {
  const StringRef name = function.getSubprogram()->getName().split('<').first;
  Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto pointer = [&](unsigned index) {
    return emit.CreateBitOrPointerCast(function.getArg(index), emit.getPtrTy());
  };
  if (function.getName().startswith("_ZNSt7__cxx114listI") && has_plain_owner(function)) {
    if (name == "_M_erase" || name == "_M_insert" || name == "splice")
      emit.call("__lifeguard_list_owns", emit.getVoidTy(), {pointer(0), pointer(1)});
    if (name == "splice" && function.arg_size() > 3)
      emit.call("__lifeguard_list_owns", emit.getVoidTy(), {pointer(2), pointer(3)});
  } else if (function.getName().startswith("_ZNSt7__cxx114listI") && name == "_M_create_node") {
    emit.call("__lifeguard_list_has_own_allocator", emit.getVoidTy(), {});
  } else if (function.getName().startswith("_ZNSt6vectorI") &&
             !function.getName().startswith("_ZNSt6vectorIb") && has_plain_owner(function)) {
    if (name != "erase" && name != "insert" && name != "emplace") return;
    const bool erases_range = name == "erase" && function.arg_size() == 3;
    emit.call("__lifeguard_vector_owns", emit.getVoidTy(),
              {pointer(0), pointer(1), pointer(erases_range ? 2 : 1),
               emit.getInt32(name == "erase" && !erases_range ? 1 : 0)});
  } else if (function.getName().startswith("_ZNSt5dequeI") && has_plain_owner(function)) {
    // The result comes first.
    if (name == "_M_erase" && function.arg_size() == 3)
      emit.call("__lifeguard_deque_owns", emit.getVoidTy(), {pointer(1), pointer(2)});
  } else if (function.getName().startswith("_ZNSt8_Rb_treeI") &&
             name.startswith("_M_get_insert_hint_")) {
    emit.call("__lifeguard_tree_owns", emit.getVoidTy(),
              {pointer(0),
               emit.getInt64(function.getParamDereferenceableBytes(0) |
                             function.getParamDereferenceableOrNullBytes(0)),
               pointer(1)});
  }
}

void mark_invalidation(Function& function) {
  const StringRef symbol = function.getName();
  const StringRef name = function.getSubprogram()->getName().split('<').first;
  const auto is = [&](std::initializer_list<StringRef> names) { return is_contained(names, name); };
  const bool is_plain = has_plain_owner(function);
  const bool of_deque = is_plain && symbol.startswith("_ZNSt5dequeI");
  if (is_plain && symbol.startswith("_ZNSt6vectorI") && !symbol.startswith("_ZNSt6vectorIb") &&
      is({"_M_erase", "_M_erase_at_end", "_M_insert_aux", "_M_fill_insert", "_M_range_insert"})) {
    mark_shift(function);
  } else if (copies_an_array(function)) {
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.call("__lifeguard_copies", emit.getVoidTy(),
              {function.getArg(0), function.getArg(1), function.getArg(2)});
  } else if (of_deque && name == "_M_erase" && function.arg_size() == 3) {
    // The result and the deque come first.
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.call("__lifeguard_deque_erases", emit.getVoidTy(),
              {function.getArg(1), function.getArg(2), emit.getInt64(size_of_element(function))});
  } else if (of_deque && is({"push_back", "push_front", "emplace_back", "emplace_front"})) {
    for (Instruction* exit : exits_of(function)) {
      Emitter emit(exit);
      emit.call("__lifeguard_deque_grew", emit.getVoidTy(), {function.getArg(0)});
    }
  } else if (symbol.contains(string_class) && name == "_M_capacity") {
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.call("__lifeguard_string_grows", emit.getVoidTy(), {function.getArg(0)});
  } else if (symbol.startswith("_ZNSt10_HashtableI") && is({"_M_rehash_aux"})) {
    for (Instruction* instruction : instructions_of(function)) {
      CallInst* first_node = as_call_to(instruction, "_ZNKSt10_HashtableI");
      if (first_node == nullptr ||
          !first_node->getCalledFunction()->getName().endswith("8_M_beginEv"))
        continue;
      Emitter emit(first_node->getNextNode());
      emit.call("__lifeguard_rehash", emit.getVoidTy(), {first_node});
    }
  }
}

}  // namespace

void watch_iterators(Function& function) {
  if (is_standard(function)) {
    mark_ownership(function);
    return mark_invalidation(function);
  }
  if (function.isPresplitCoroutine()) return;
  for (Instruction* instruction : instructions_of(function)) {
    if (auto* call = dyn_cast<CallBase>(instruction); callee_of(call) != nullptr)
      mark_comparison_of_iterators(*call);
    auto* local = dyn_cast<AllocaInst>(instruction);
    if (local == nullptr) continue;
    if (const std::optional container = container_of(*local)) watch(*local, *container);
  }
}

}  // namespace lifeguard::pass
