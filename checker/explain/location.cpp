#include "checker/explain/location.hpp"

#include <dwarf.h>

#include <cstring>

namespace lifeguard::explain {
namespace {

// Understands what compilers say of objects and pointers: a register or the frame's base, an
// offset, and a load from the frame. Of a variable in pieces it finds the first.
std::optional<Location> evaluate(Expression expression, const checker::Frame& frame,
                                 std::uintptr_t frame_base) {
  Location location;
  for (const Dwarf_Op& operation : expression) {
    const unsigned atom = operation.atom;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
      location = {false, frame.registers.at(atom - DW_OP_reg0)};
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      const std::uintptr_t base = frame.registers.at(atom - DW_OP_breg0);
      if (base == 0 || location.word != 0) return {};
      location.word = base + operation.number;
    } else if (atom == DW_OP_fbreg && location.word == 0) {
      location.word = frame_base + operation.number;
    } else if (atom == DW_OP_call_frame_cfa) {
      location.word = frame.cfa;
    } else if (atom == DW_OP_plus_uconst) {
      location.word += operation.number;
    } else if (atom == DW_OP_stack_value) {
      location.in_memory = false;
    } else if (atom == DW_OP_deref && location.word >= frame.sp && location.word < frame.cfa) {
      location.word = load_word(location.word);
    } else if (atom == DW_OP_piece && !location.in_memory) {
      break;
    } else {
      return {};
    }
  }
  if (location.word == 0) return {};
  return location;
}

}  // namespace

std::uintptr_t load_word(std::uintptr_t address) {
  std::uintptr_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
  return word;
}

std::optional<Location> locate(const Variable& variable, const CodePoint& point,
                               const checker::Frame& frame) {
  const auto base = evaluate(point.frame_base, frame, 0);
  if (!base) return {};
  return evaluate(variable.location, frame, base->word);
}

}  // namespace lifeguard::explain
