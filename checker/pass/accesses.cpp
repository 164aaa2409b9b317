// Marks plain reads and writes, and comparisons of addresses.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

// va_arg reads the caller's frame, where no local is declared.
bool comes_from_va_list(const Value* address) {
  SmallVector<const Value*, 2> bases;
  getUnderlyingObjects(address, bases);
  return any_of(bases, [](const Value* base) {
    // An argument with a wide alignment is found by rounding the address up.
    while (isa<IntToPtrInst, PtrToIntInst, BinaryOperator>(base)) {
      base = getUnderlyingObject(cast<Instruction>(base)->getOperand(0));
    }
    const auto* load = dyn_cast<LoadInst>(base);
    const auto* field =
        load != nullptr ? dyn_cast<GEPOperator>(load->getPointerOperand()) : nullptr;
    const auto* type =
        field != nullptr ? dyn_cast<StructType>(field->getSourceElementType()) : nullptr;
    return type != nullptr && type->hasName() && type->getName().contains("__va_list");
  });
}

// Each destructor stores its class's table pointer, which is a write only if it changes it.
bool resets_virtual_table(const StoreInst& store) {
  return is_destructor(*store.getFunction()) &&
         store.getValueOperand()->stripInBoundsConstantOffsets()->getName().startswith("_ZTV");
}

// A callee's by-value parameter becomes an ordinary local, so that it has bounds and a lifetime.
void copy_by_value_parameters(Function& function) {
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    Emitter emit(&function.getEntryBlock().front());
    AllocaInst* local = emit.CreateAlloca(parameter.getParamByValType());
    local->setAlignment(std::max(local->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(local);
    emit.CreateMemCpy(local, local->getAlign(), &parameter, parameter.getParamAlign(),
                      size_of(local->getAllocatedType(), *local));
  }
}

// If one of the two is a freed block's, the result depends on whether malloc hands it out again.
void mark_comparison(ICmpInst& comparison) {
  const StringRef file = file_of(*comparison.getFunction());
  const bool compares_elements =
      file.endswith("/stl_function.h") || file.endswith("/predefined_ops.h");
  if (is_standard(*comparison.getFunction()) && !compares_elements) return;
  const bool of_addresses =
      comparison.getOperand(0)->getType()->isPointerTy()
          ? comparison.isEquality()
          : any_of(comparison.operands(), [](const Use& side) { return isa<PtrToIntInst>(side); });
  if (!of_addresses ||
      any_of(comparison.operands(), [](const Use& side) { return isa<Constant>(side); })) {
    return;
  }
  Emitter emit(&comparison);
  for (Value* side : comparison.operands()) {
    emit.mark("__lifeguard_compare",
              {emit.CreateZExtOrTrunc(emit.bits_of(side), emit.getInt64Ty())});
  }
}

class AccessMarker {
 public:
  void visit(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && load->isSimple()) {
      read(Emitter(load->getNextNode(), *load), load->getPointerOperand(),
           size_of(load->getType(), *load),
           load->getType()->isPointerTy() ? LogKind::read : LogKind::read_number);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction);
               store != nullptr && store->isSimple()) {
      write(*store);
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      const auto* copy = dyn_cast<MemTransferInst>(block);
      if (copy != nullptr && matters(copy->getRawSource())) {
        const auto* size = dyn_cast<ConstantInt>(block->getLength());
        const bool keeps_words_whole = size != nullptr &&
                                       size->getZExtValue() % sizeof(void*) == 0 &&
                                       copy->getDestAlign().valueOrOne() >= sizeof(void*);
        Emitter(block).log(keeps_words_whole ? LogKind::read : LogKind::read_number,
                           copy->getRawSource(), block->getLength());
      } else if (!isa<ConstantInt>(block->getLength())) {
        Emitter emit(block);
        emit.call("__lifeguard_length", emit.getVoidTy(),
                  {emit.CreateZExt(block->getLength(), emit.getInt64Ty())});
      }
      Emitter(block->getNextNode(), *block)
          .log(LogKind::write, block->getRawDest(), block->getLength());
    } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
      for (unsigned i = 0; i < call->arg_size(); ++i) {
        if (!call->isByValArgument(i)) continue;
        read(Emitter(call), call->getArgOperand(i), size_of(call->getParamByValType(i), *call));
      }
    } else if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
      mark_comparison(*comparison);
    }
  }

 private:
  bool matters(Value* address) {
    if (auto* local = dyn_cast<AllocaInst>(address)) {
      const auto [known, is_new] = in_register_.try_emplace(local);
      if (is_new) known->second = isAllocaPromotable(local);
      return !known->second;
    }
    return !comes_from_va_list(address);
  }

  void read(Emitter&& emit, Value* address, std::uint64_t size, LogKind kind = LogKind::read) {
    const auto* global = dyn_cast<GlobalVariable>(address);
    if ((global != nullptr && global->isConstant()) || !matters(address)) return;
    emit.log(kind, address, size);
  }

  void write(StoreInst& store) {
    Value* address = store.getPointerOperand();
    if (!matters(address)) return;
    Emitter before(&store);
    Value* size = before.getInt64(size_of(store.getValueOperand()->getType(), store));
    if (resets_virtual_table(store)) {
      Value* same = before.CreateICmpEQ(before.CreateLoad(before.getPtrTy(), address),
                                        store.getValueOperand());
      size = before.CreateSelect(same, before.getInt64(0), size);
    }
    Emitter(store.getNextNode(), store).log(LogKind::write, address, size);
  }

  DenseMap<AllocaInst*, bool> in_register_;
};

}  // namespace

void mark_accesses(Function& function) {
  const std::vector<Instruction*> original = instructions_of(function);
  copy_by_value_parameters(function);
  AccessMarker marker;
  for (Instruction* instruction : original) marker.visit(*instruction);
}

void mark_calls_out(Function& function) {
  for (Instruction* each : instructions_of(function)) {
    const auto* call = dyn_cast<CallBase>(each);
    if (call == nullptr || call->isInlineAsm()) continue;
    const Function* callee = call->getCalledFunction();
    const bool reads_no_state =
        callee != nullptr &&
        (!callee->isDeclaration() || callee->isIntrinsic() ||
         callee->getName().startswith("__lifeguard") || callee->getName() == "sched_yield");
    if (!reads_no_state) Emitter(each).log_stack_pointer(LogKind::call_out);
  }
}

}  // namespace lifeguard::pass
