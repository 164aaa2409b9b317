// Inline assembly and the processor's own intrinsics. Those that neither touch memory nor ask the
// outside world run as they are; barriers and cycle counters are modelled; the rest are refused.
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

enum class Meaning { computes, does_nothing, full_fence, reads_cycles, unknown };

bool takes_address(const CallBase& call) {
  return any_of(call.args(),
                [](const Use& argument) { return argument->getType()->isPtrOrPtrVectorTy(); });
}

Meaning meaning_of_assembly(const CallBase& call, StringRef text) {
  const auto is = [&](const char* pattern) {
    return Regex((Twine("^[[:space:];]*(") + pattern + ")[[:space:];]*$").str(), Regex::IgnoreCase)
        .match(text);
  };
  if (is("(pause|rep[[:space:];]*nop|nop|yield|isb|lfence|sfence|prefetch[^;\n]*|#[^\n]*)?")) {
    return Meaning::computes;
  }
  if (is("mfence|dmb[[:space:]]+(ish|sy)|lock[[:space:];]*(add|or)[lq]?[[:space:]]+\\$+0,[^;\n]*"
         "sp\\)")) {
    return Meaning::full_fence;
  }
  if (is("rdtscp?|mrs[^,]*,[[:space:]]*cntvct_el0")) return Meaning::reads_cycles;
  const bool reaches_out = Regex(
                               "[[(]|syscall|svc|int[[:space:]]|rdrand|rdseed|rdtsc|rdpmc|fence|"
                               "dmb|dsb|mrs|stos|movs[bwlq]?$|call|\\.byte",
                               Regex::IgnoreCase | Regex::Newline)
                               .match(text);
  return reaches_out || takes_address(call) ? Meaning::unknown : Meaning::computes;
}

Meaning meaning_of_intrinsic(const CallBase& call, const Function& intrinsic) {
  const StringRef name = intrinsic.getName();
  if (name == "llvm.x86.sse2.mfence" || name == "llvm.aarch64.dmb") return Meaning::full_fence;
  if (name.startswith("llvm.x86.rdtsc") || name == "llvm.readcyclecounter")
    return Meaning::reads_cycles;
  // The optimiser would delete the very schedules that break an assumption.
  if (name.startswith("llvm.assume")) return Meaning::does_nothing;
  const bool is_special = intrinsic.isTargetIntrinsic() || name.startswith("llvm.masked.");
  const bool reaches_out =
      name.contains("rdrand") || name.contains("rdseed") || name.contains("xbegin");
  return is_special && (reaches_out || takes_address(call)) ? Meaning::unknown : Meaning::computes;
}

// The count comes whole, or in two halves, and may be followed by the processor's number.
Value* cycles_as(Type* type, Emitter& emit, bool in_halves) {
  Value* cycles = emit.call("__lifeguard_cycles", emit.getInt64Ty(), {});
  if (!type->isStructTy()) return emit.CreateTrunc(cycles, type);
  Value* parts = Constant::getNullValue(type);
  for (unsigned half = 0; half < (in_halves ? 2 : 1); ++half) {
    Value* part = in_halves
                      ? emit.CreateTrunc(emit.CreateLShr(cycles, 32 * half), emit.getInt32Ty())
                      : cycles;
    parts = emit.CreateInsertValue(parts, emit.CreateZExt(part, type->getStructElementType(half)),
                                   half);
  }
  return parts;
}

}  // namespace

// Headers use it to name versions of symbols. Anything more may be code that we cannot see.
void refuse_module_assembly(Module& module) {
  if (Regex("^([[:space:];]*\\.(symver|globl|weak|ident)[^;\n]*)*[[:space:];]*$")
          .match(module.getModuleInlineAsm()))
    return;
  Function* start = createSanitizerCtor(module, "lifeguard.refuse_assembly");
  Emitter(start->getEntryBlock().getTerminator())
      .refuse("the program has assembly outside its functions, which is not modelled");
  appendToGlobalCtors(module, start, 0);
}

// Code that walks the stack would read between the locals, where there are no frame pointers. It
// gets a frame record of its own instead, which ends the chain.
void end_frame_chains(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::frameaddress) continue;
    Type* record_type = ArrayType::get(call->getType(), 2);
    Value* record = IRBuilder<>(&*function.getEntryBlock().begin()).CreateAlloca(record_type);
    Emitter(call).CreateStore(Constant::getNullValue(record_type), record);
    call->replaceAllUsesWith(record);
    call->eraseFromParent();
  }
}

void replace_machine_code(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    if (call == nullptr || (!call->isInlineAsm() && !isa<IntrinsicInst>(call))) continue;
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    Meaning meaning = assembly != nullptr ? meaning_of_assembly(*call, assembly->getAsmString())
                                          : meaning_of_intrinsic(*call, *call->getCalledFunction());
    if (meaning == Meaning::reads_cycles && call->getType()->isVoidTy()) meaning = Meaning::unknown;
    Emitter emit(call);
    switch (meaning) {
      case Meaning::computes:
        break;
      case Meaning::does_nothing:
        call->eraseFromParent();
        break;
      case Meaning::full_fence:
        emit.CreateFence(AtomicOrdering::SequentiallyConsistent);
        break;
      case Meaning::reads_cycles:
        call->replaceAllUsesWith(cycles_as(call->getType(), emit, assembly != nullptr));
        call->eraseFromParent();
        break;
      case Meaning::unknown:
        emit.refuse(
            assembly != nullptr
                ? Twine("the program runs inline assembly that may touch memory or call the "
                        "kernel: use the standard atomics or the __atomic builtins")
                : "the program uses the instruction " + call->getCalledFunction()->getName() +
                      ", which is not modelled");
        break;
    }
  }
}

}  // namespace lifeguard::pass
