// Steps that only choose: a number, or the address that malloc returns.
#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

constexpr class Choose final : public Step {
 public:
  constexpr Choose() : Step({.name = "choose"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return Intent::independent(
        Blocking::no, thread.request.has(flag::spurious) ? Ways::deviating : Ways::several);
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::ready;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    for (Option way = 0; way < thread.request.operand; ++way)
      options.push_back(way << option_index_shift);
    if (thread.request.has(flag::spurious) && execution.spurious_left > 0)
      options.push_back(spurious_option);
  }

  Value perform(Execution& /*execution*/, Thread& /*thread*/, Option option) const override {
    return option == spurious_option ? 1 : option >> option_index_shift;
  }
} choose_step;

// Handing out an address again counts as a spurious event.
constexpr class ReuseBlock final : public Step {
 public:
  constexpr ReuseBlock() : Step({.name = "reuse"}) {}

  Intent intent(Execution& execution, Thread& /*thread*/) const override {
    if (execution.spurious_left == 0) return Intent::independent(Blocking::no, Ways::one);
    return {freed_blocks, writing, any_use, Blocking::no, Ways::deviating};
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::ready;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    options.push_back(0);
    const Option blocks =
        execution.spurious_left > 0 ? execution.heap.reusable(thread.request).size() : 0;
    for (Option block = 0; block < blocks; ++block)
      options.push_back(block << option_index_shift | spurious_option);
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    if (option == 0) return 0;
    const std::uintptr_t block =
        execution.heap.reusable(thread.request)[option >> option_index_shift].begin;
    execution.heap.reuse(thread, block);
    execution.tracer.show_text(thread, Action::note, "gets the address of a freed block");
    return block;
  }
} reuse_block_step;

}  // namespace

const Handler& step::choose = choose_step;
const Handler& step::reuse_block = reuse_block_step;

}  // namespace lifeguard::checker
