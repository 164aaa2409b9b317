// Finds uses of uninitialised and destroyed memory: fills it with junk, and checks each value that
// the program computes with. A value that is only copied is not checked.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

bool is_checkable(Type* type) {
  return type->isPointerTy() || type->isFloatingPointTy() ||
         (type->isIntegerTy() &&
          is_contained({8U, 16U, 32U, 64U, 128U}, type->getIntegerBitWidth()));
}

// Copying a bit-field merges it with its neighbours' bits, and computes with none of them.
bool only_sets_bits(const Instruction& user, bool merged = false) {
  using namespace PatternMatch;
  merged |= match(&user, m_c_Or(m_And(m_Load(m_Value()), m_Constant()), m_Value()));
  const bool shifts = match(&user, m_Shift(m_Value(), m_Constant()));
  if (!user.isBitwiseLogicOp() && !shifts && !isa<ZExtInst, SExtInst, TruncInst>(user))
    return false;
  return user.getOpcode() != Instruction::Xor && all_of(user.users(), [&](const User* next) {
           return isa<StoreInst>(next) ? merged : only_sets_bits(*cast<Instruction>(next), merged);
         });
}

bool is_consumed(const Value& value, int depth = 0) {
  return any_of(value.uses(), [&](const Use& use) {
    const auto& user = *cast<Instruction>(use.getUser());
    constexpr int deepest = 4;
    if (isa<PHINode, SelectInst>(user)) return depth < deepest && is_consumed(user, depth + 1);
    if (const auto* call = dyn_cast<CallBase>(&user)) {
      // What a library does with a number cannot be seen, so passing it one is a use.
      if (!value.getType()->isPointerTy() &&
          (isa<IntrinsicInst>(call) || calls_system_library(*call)))
        return true;
      return call->isArgOperand(&use) &&
             call->getArgOperandNo(&use) >= call->getFunctionType()->getNumParams();
    }
    // Following a junk pointer faults by itself.
    if (value.getType()->isPointerTy()) return isa<ICmpInst, PtrToIntInst>(user);
    if (isa<StoreInst, ReturnInst, InsertValueInst, InsertElementInst>(user)) return false;
    return !only_sets_bits(user);
  });
}

bool is_used_whole(const Instruction& number) {
  return number.getType()->isIntegerTy() && any_of(number.users(), [](const User* user) {
           return isa<ICmpInst, SExtInst, SIToFPInst, SwitchInst>(user) ||
                  isa<AddOperator, SubOperator, MulOperator, SDivOperator>(user);
         });
}

// clang copies a bool by way of one bit, which would turn junk into a value.
void keep_copied_bools(Function& function) {
  using namespace PatternMatch;
  for (Instruction* instruction : instructions_of(function)) {
    auto* store = dyn_cast<StoreInst>(instruction);
    Value* source = nullptr;
    if (store == nullptr ||
        !match(store->getValueOperand(), m_OneUse(m_ZExt(m_OneUse(m_Trunc(m_Value(source)))))))
      continue;
    auto* widened = cast<Instruction>(store->getValueOperand());
    auto* bit = cast<Instruction>(widened->getOperand(0));
    if (!bit->getType()->isIntegerTy(1) || source->getType() != widened->getType()) continue;
    store->setOperand(0, source);
    widened->eraseFromParent();
    bit->eraseFromParent();
  }
}

Value* junk(Emitter& emit, Type* type) {
  LoadInst* pattern =
      emit.CreateLoad(type, emit.module().getOrInsertGlobal("__lifeguard_junk", emit.getInt64Ty()));
  pattern->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(emit.getContext(), {}));
  return pattern;
}

// Whether the local is given a value before anything else can happen to it.
bool is_assigned_at_once(const AllocaInst& local, const Instruction& start) {
  for (const Instruction* next = start.getNextNode(); next != nullptr; next = next->getNextNode()) {
    if (!is_contained(next->operands(), &local)) continue;
    const auto* store = dyn_cast<StoreInst>(next);
    return store != nullptr && store->getPointerOperand() == &local &&
           store->getValueOperand()->getType() == local.getAllocatedType();
  }
  return false;
}

void fill_local(AllocaInst& local) {
  std::vector<Instruction*> starts;
  std::vector<Instruction*> ends;
  for (User* user : local.users()) {
    auto* edge = dyn_cast<LifetimeIntrinsic>(user);
    if (edge != nullptr)
      (edge->getIntrinsicID() == Intrinsic::lifetime_start ? starts : ends).push_back(edge);
  }
  Function& function = *local.getFunction();
  if (starts.empty()) {
    starts = {&local};
    if (local.isStaticAlloca()) ends = exits_of(function);
  }
  // A coroutine's frame may be gone by the time that its parameters and temporaries end.
  const bool outlives_frame =
      function.isPresplitCoroutine() && (starts.front() == &local || !is_declared_local(local));
  if (isAllocaPromotable(&local) || outlives_frame) ends.clear();
  const auto fill_before = [&](Instruction* place, bool destroyed) {
    Emitter emit(place);
    const auto element =
        function.getParent()->getDataLayout().getTypeAllocSize(local.getAllocatedType());
    Value* count = emit.CreateZExt(local.getArraySize(), emit.getInt64Ty());
    fill_as_junk(emit, &local, emit.CreateMul(count, emit.getInt64(element)), destroyed);
  };
  for (Instruction* start : starts) {
    if (is_assigned_at_once(local, *start) || (start == &local && function.isPresplitCoroutine()))
      continue;
    Instruction* place = start->getNextNode();
    while (isa<AllocaInst>(place)) place = place->getNextNode();
    fill_before(place, false);
  }
  for (Instruction* end : ends) fill_before(end, true);
}

bool is_standard_type(const AllocaInst& local) {
  const auto* record = dyn_cast<StructType>(local.getAllocatedType());
  return record != nullptr && record->hasName() &&
         (record->getName().contains(".std::") || record->getName().contains(".__gnu_cxx::"));
}

void mark_use(Emitter& emit, Value* bits, bool as_a_number) {
  // A run of bit-fields may be used at either end. The top of a long double is too short to tell.
  if (bits->getType()->getIntegerBitWidth() == 128) {
    Value* low = emit.CreateTrunc(bits, emit.getInt64Ty());
    Value* high = emit.CreateTrunc(emit.CreateLShr(bits, 64), emit.getInt64Ty());
    bits = emit.CreateSelect(emit.CreateICmpEQ(low, high), low, emit.getInt64(0));
  }
  if (bits->getType()->getIntegerBitWidth() > 64) bits = emit.CreateTrunc(bits, emit.getInt64Ty());
  // A short read or copy leaves only the top of a number as it was.
  if (const unsigned half = bits->getType()->getIntegerBitWidth() / 2; half >= 16 && as_a_number) {
    bits = emit.CreateTrunc(emit.CreateLShr(bits, half), emit.getIntNTy(half));
  }
  emit.mark((use_marker + Twine(bits->getType()->getIntegerBitWidth())).str(), {bits});
}

bool may_be_junk(const Value* value, SmallPtrSetImpl<const Value*>& visited) {
  if (isa<Constant, AllocaInst, GetElementPtrInst, CmpInst, SExtInst, SIToFPInst, UIToFPInst>(
          value))
    return false;
  if (!visited.insert(value).second) return false;
  const auto* made = dyn_cast<Instruction>(value);
  if (made == nullptr) return true;
  if (is_contained<unsigned>(
          {Instruction::Add, Instruction::Sub, Instruction::SDiv, Instruction::UDiv,
           Instruction::SRem, Instruction::URem, Instruction::FAdd, Instruction::FSub,
           Instruction::FMul, Instruction::FDiv},
          made->getOpcode())) {
    return false;
  }
  return !isa<PHINode, SelectInst, CastInst, BinaryOperator>(made) ||
         any_of(made->operands(),
                [&](const Use& operand) { return may_be_junk(operand, visited); });
}

}  // namespace

void fill_as_junk(Emitter& emit, Value* address, Value* size, bool destroyed) {
  Value* byte = junk(emit, emit.getInt8Ty());
  emit.CreateMemSet(address, destroyed ? emit.CreateXor(byte, checker::destroyed_bit) : byte, size,
                    {});
}

void mark_uses(Function& function) {
  // vector<bool>::flip() inverts all of its capacity, written or not.
  if (function.getName().startswith("_ZNSt6vectorIb") && function.getName().endswith("4flipEv"))
    return;
  keep_copied_bools(function);
  const auto swapped = values_only_swapped(function);
  for (Instruction* source : instructions_of(function)) {
    const auto* update = dyn_cast<AtomicRMWInst>(source);
    if (isa<AtomicCmpXchgInst>(source)) {
      Emitter emit(source->getNextNode(), *source);
      mark_use(emit, emit.bits_of(emit.CreateExtractValue(source, 0)), false);
    }
    const bool counts = update != nullptr && (update->getOperation() == AtomicRMWInst::Add ||
                                              update->getOperation() == AtomicRMWInst::Sub);
    const auto* call = dyn_cast<CallInst>(source);
    auto* load = dyn_cast<LoadInst>(source);
    const auto* variable =
        load != nullptr ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
    // A plain variable has no business being set bit by bit, and should stay in a register.
    const bool is_plain = variable != nullptr && isAllocaPromotable(variable);
    const bool consumed =
        load != nullptr && bits_set_in_place(*load) != nullptr ? is_plain : is_consumed(*source);
    if (load != nullptr && !is_plain && !is_standard(function)) mark_bits(*load, consumed);
    if (!isa<LoadInst, CallInst, InvokeInst, AtomicRMWInst>(source) || isa<IntrinsicInst>(source) ||
        (call != nullptr && call->isMustTailCall()) || !is_checkable(source->getType()) ||
        !(counts || consumed) || swapped.contains(source)) {
      continue;
    }
    Emitter emit(Emitter::after(*source), *source);
    mark_use(emit, emit.bits_of(source), is_used_whole(*source));
  }
}

// The standard library initialises its own locals, but not the results that the program returns.
void fill_with_junk(Function& function) {
  const auto takes_result = [](const Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return call != nullptr && call->isArgOperand(&use) &&
           call->paramHasAttr(use.getOperandNo(), Attribute::StructRet);
  };
  const bool is_librarys = is_standard(function);
  for (Instruction* instruction : instructions_of(function)) {
    auto* local = dyn_cast<AllocaInst>(instruction);
    if (local != nullptr &&
        (!is_librarys || (!is_standard_type(*local) && any_of(local->uses(), takes_result))))
      fill_local(*local);
  }
}

void unmark_defined_values(Function& function) {
  for (BasicBlock& block : function) {
    SmallPtrSet<const Value*, 16> checked;
    for (Instruction& instruction : make_early_inc_range(block)) {
      CallInst* marker = as_call_to(&instruction, use_marker);
      SmallPtrSet<const Value*, 8> visited;
      if (marker != nullptr && (!checked.insert(marker->getArgOperand(0)).second ||
                                !may_be_junk(marker->getArgOperand(0), visited))) {
        marker->eraseFromParent();
      }
    }
  }
}

// One comparison lets through both kinds of junk, and a few other values. The hook tells which.
void lower_uses(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    CallInst* marker = as_call_to(instruction, use_marker);
    if (marker == nullptr) continue;
    Value* value = marker->getArgOperand(0);
    const unsigned bits = value->getType()->getIntegerBitWidth();
    Emitter emit(marker);
    Value* differences = emit.CreateAnd(emit.CreateXor(value, junk(emit, value->getType())),
                                        ~APInt::getSplat(bits, APInt(8, checker::destroyed_bit)));
    Instruction* rarely =
        SplitBlockAndInsertIfThen(emit.CreateIsNull(differences), marker, false,
                                  MDBuilder(emit.getContext()).createBranchWeights(1, 1 << 20));
    Emitter report(rarely, *marker);
    report.call("__lifeguard_junk_used", report.getVoidTy(),
                {report.CreateZExt(value, report.getInt64Ty()), report.getInt32(bits / 8)});
    marker->eraseFromParent();
  }
}

}  // namespace lifeguard::pass
