// Where a coroutine has got to is kept in its frame, by code that LLVM writes only later.
#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;

// A frame starts with the function that resumes it, which is null once it is done. The next word
// stands for the place at which it is suspended.
enum Word : std::uint8_t { resumer, place };

void log_word(Instruction* before, LogKind kind, Value* frame, Word word) {
  Emitter emit(before);
  emit.log(kind, emit.CreateConstGEP1_64(emit.getPtrTy(), frame, word), sizeof(void*));
}

}  // namespace

void mark_suspensions(Function& function) {
  Value* own_frame = nullptr;
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (id == Intrinsic::coro_begin) {
      own_frame = instruction;
    } else if (id == Intrinsic::coro_done) {
      log_word(instruction, LogKind::read, instruction->getOperand(0), resumer);
    } else if (id == Intrinsic::coro_suspend) {
      // It counts as suspended from here on, before await_suspend() has run.
      auto* save = dyn_cast<Instruction>(call->getArgOperand(0));
      if (save == nullptr) continue;
      log_word(save, LogKind::write, own_frame, place);
      if (cast<ConstantInt>(call->getArgOperand(1))->isOne())
        log_word(save, LogKind::write, own_frame, resumer);
    } else if (id == Intrinsic::coro_resume || id == Intrinsic::coro_destroy) {
      log_word(instruction, LogKind::read, instruction->getOperand(0), place);
    }
  }
}

}  // namespace lifeguard::pass
