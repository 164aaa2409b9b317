// Loads the stages of pass.hpp into clang.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Scalar/SROA.h>

#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

cl::opt<std::string> prebuilt_libraries("lifeguard-prebuilt",
                                        cl::desc("The prebuilt libraries that will be linked"));

// What lets the optimiser drop a call, or reason from undefined behaviour.
template <class FunctionOrCall>
void drop_promises(FunctionOrCall& subject, unsigned parameters) {
  for (const auto promise :
       {Attribute::Memory, Attribute::WillReturn, Attribute::Builtin, Attribute::AllocKind}) {
    subject.removeFnAttr(promise);
  }
  for (unsigned i = 0; i < parameters; ++i) {
    subject.removeParamAttr(i, Attribute::NoAlias);
  }
}

void keep_as_written(Function& function) {
  function.removeFnAttr(Attribute::Naked);
  for (Instruction* instruction : instructions_of(function)) {
    instruction->setMetadata(LLVMContext::MD_range, nullptr);
    auto* call = dyn_cast<CallBase>(instruction);
    if (call == nullptr) continue;
    if (!isa<IntrinsicInst>(call) && !call->isInlineAsm()) {
      drop_promises(*call, call->arg_size());
      call->addFnAttr(Attribute::NoMerge);
      call->addFnAttr(Attribute::NoBuiltin);
      // Each copy of a call would be another place to stop at, and so multiply the states.
      call->addFnAttr(Attribute::Convergent);
      // Inlined, its locals would lie in the coroutine's frame, which another thread may free by
      // then.
      const Function* callee = call->getCalledFunction();
      if (callee != nullptr && callee->getName().contains("13await_suspend")) call->setIsNoInline();
    }
  }
}

void replace_with_hook(Module& module, StringRef symbol, StringRef hook) {
  Function* function = module.getFunction(symbol);
  if (function == nullptr) return;
  function->replaceAllUsesWith(
      module.getOrInsertFunction(hook, function->getFunctionType()).getCallee());
  function->eraseFromParent();
}

void prepare_symbols(Module& module) {
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    drop_promises(function, function.arg_size());
    // On a declaration too, or the optimiser would infer the promises again from its name.
    function.addFnAttr("no-builtins");
    function.addFnAttr(Attribute::Convergent);
    // The library's own copy would run wherever this one is not inlined, so it always does.
    const bool is_copy = function.hasAvailableExternallyLinkage() &&
                         !function.hasFnAttribute(Attribute::AlwaysInline);
    if (is_copy && (is_standard(function) || is_the_systems(function))) function.deleteBody();
    // Otherwise libstdc++ would call this copy, with pointers into frames that we know nothing of.
    if (function.hasLinkOnceODRLinkage()) function.setVisibility(GlobalValue::HiddenVisibility);
  }
  // The code generator calls these too, for copies that already have their markers.
  for (const char* name : {"memcpy", "memmove", "memset"}) {
    Function* function = module.getFunction(name);
    if (function != nullptr && function->isDeclaration())
      function->setName(Twine("__lifeguard_") + name);
  }
  replace_with_hook(module, "_ZNSt22__shared_mutex_pthread6unlockEv",
                    "__lifeguard_unlock_as_writer");
  replace_with_hook(module, "_ZNSt22__shared_mutex_pthread13unlock_sharedEv",
                    "__lifeguard_unlock_as_reader");
  replace_with_hook(module, "_ZNKSt4hashINSt6thread2idEEclERKS1_", "__lifeguard_hash_thread");
}

struct BeforeOptimising : PassInfoMixin<BeforeOptimising> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    prepare_symbols(module);
    refuse_module_assembly(module);
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      for (const auto stage :
           {keep_as_written, end_frame_chains, complete_scopes, check_indices, check_members,
            mark_uses, mark_library_calls, mark_accesses, mark_suspensions, replace_machine_code,
            replace_atomics, fill_destroyed_objects, fill_with_junk, watch_iterators,
            separate_coroutine_locals, end_locals_when_unwinding}) {
        stage(function);
      }
    }
    return PreservedAnalyses::none();
  }
};

// A local that goes into registers may have held the only pointer to another.
struct WhileOptimising : PassInfoMixin<WhileOptimising> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    while (unmark_private_locals(function)) {
      analyses.invalidate(function, SROAPass(SROAOptions::PreserveCFG).run(function, analyses));
    }
    unmark_defined_values(function);
    PreservedAnalyses preserved;
    preserved.preserveSet<CFGAnalyses>();
    return preserved;
  }
};

struct AfterOptimising : PassInfoMixin<AfterOptimising> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      for (const auto stage :
           {unmark_defined_values, mark_ignored_results, vary_order_of_thread_ids, bound_locals,
            lower_logs, mark_addresses_as_numbers, mark_calls_out, lower_uses})
        stage(function);
      if (!prebuilt_libraries.empty()) guard_calls(function);
      function.setSection(code_section);
    }
    bound_globals(module, prebuilt_libraries);
    return PreservedAnalyses::none();
  }
};

void add_stages(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager& passes, OptimizationLevel) { passes.addPass(BeforeOptimising()); });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(WhileOptimising()); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel) { passes.addPass(AfterOptimising()); });
}

}  // namespace
}  // namespace lifeguard::pass

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lifeguard", "1", lifeguard::pass::add_stages};
}
