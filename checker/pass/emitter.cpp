#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "checker/base/standard_library.hpp"
#include "checker/pass/pass.hpp"

namespace lifeguard::pass {

using namespace llvm;

Emitter::Emitter(Instruction* before) : Emitter(before, *before) {}

Emitter::Emitter(Instruction* before, const Instruction& line_of) : IRBuilder(before) {
  SetCurrentDebugLocation(line_of.getDebugLoc());
  if (DISubprogram* scope = before->getFunction()->getSubprogram();
      scope && !line_of.getDebugLoc()) {
    SetCurrentDebugLocation(DILocation::get(getContext(), scope->getLine(), 0, scope));
  }
}

Instruction* Emitter::after(Instruction& instruction) {
  auto* invoke = dyn_cast<InvokeInst>(&instruction);
  if (invoke == nullptr) return instruction.getNextNode();
  SplitCriticalEdge(invoke, 0);
  return &*invoke->getNormalDest()->getFirstInsertionPt();
}

CallInst* Emitter::call(StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*, 4> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  FunctionCallee callee =
      module().getOrInsertFunction(name, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
  CallInst* made = CreateCall(callee, arguments);
  made->setDoesNotThrow();
  made->addFnAttr(Attribute::NoMerge);  // Two merged calls would have no source line.
  return made;
}

CallInst* Emitter::mark(StringRef name, ArrayRef<Value*> arguments) {
  CallInst* made = call(name, getVoidTy(), arguments);
  // A schedule shows the value in memory, so a store must not sink below its marker.
  made->setMemoryEffects(MemoryEffects::inaccessibleMemOnly() |
                         MemoryEffects::argMemOnly(ModRefInfo::Ref));
  made->addFnAttr(Attribute::get(getContext(), "call-inline-cost", "0"));
  return made;
}

void Emitter::log(LogKind kind, Value* address, Value* size) {
  mark(log_marker,
       {address, CreateZExtOrTrunc(size, getInt64Ty()), getInt32(static_cast<int>(kind))});
}

void Emitter::log(LogKind kind, Value* address, std::uint64_t size) {
  log(kind, address, getInt64(size));
}

void Emitter::log_stack_pointer(LogKind kind) {
  mark("__lifeguard_frames", {getInt32(static_cast<int>(kind))});
}

void Emitter::refuse(const Twine& what) {
  call("__lifeguard_refuse", getVoidTy(), {CreateGlobalStringPtr(what.str())});
}

Value* Emitter::bits_of(Value* value) {
  const auto bits = module().getDataLayout().getTypeSizeInBits(value->getType());
  return CreateBitOrPointerCast(value, getIntNTy(bits));
}

CallInst* as_call_to(Value* value, StringRef name) {
  auto* call = dyn_cast<CallInst>(value);
  const Function* callee = callee_of(call);
  return callee != nullptr && callee->getName().startswith(name) ? call : nullptr;
}

LogKind kind_of(const CallInst& marker) {
  return static_cast<LogKind>(cast<ConstantInt>(marker.getArgOperand(2))->getZExtValue());
}

std::vector<Instruction*> instructions_of(Function& function) {
  std::vector<Instruction*> list;
  for (Instruction& instruction : instructions(function)) list.push_back(&instruction);
  return list;
}

std::uint64_t size_of(Type* type, const Instruction& context) {
  return context.getModule()->getDataLayout().getTypeStoreSize(type);
}

std::vector<Instruction*> exits_of(Function& function) {
  std::vector<Instruction*> exits;
  for (BasicBlock& block : function) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    CallInst* tail = block.getTerminatingMustTailCall();
    exits.push_back(tail != nullptr ? tail : block.getTerminator());
  }
  return exits;
}

// Nothing is optimised yet, so each mention of an address computes it again.
bool is_same_expression(const Value* left, const Value* right) {
  const auto* one = dyn_cast<Instruction>(left);
  const auto* other = dyn_cast<Instruction>(right);
  if (left == right || one == nullptr || other == nullptr || isa<AllocaInst, PHINode>(one))
    return left == right;
  return one->isSameOperationAs(other) &&
         std::equal(one->op_begin(), one->op_end(), other->op_begin(), is_same_expression);
}

StringRef file_of(const Function& function) {
  return function.getSubprogram() != nullptr ? function.getSubprogram()->getFilename() : "";
}

bool is_standard(StringRef file) { return checker::is_standard_library(file); }

bool is_standard(const Function& function) { return is_standard(file_of(function)); }

// A cross compiler keeps the C library's headers in a folder named after its target.
bool is_the_systems(const Function& function) {
  return file_of(function).contains("usr/include/") ||
         file_of(function).contains("-linux-gnu/include/");
}

bool is_destructor(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return source != nullptr && source->getName().startswith("~");
}

}  // namespace lifeguard::pass
