// A textbook liveness analysis, over callee-saved registers and the frame's spill slots.
// Whatever is not certain is live, and a function with anything unusual is not analysed at all.
#include "checker/machine/frame_shape.hpp"

#if defined(__x86_64__)

#include <Zydis/Zydis.h>

#include <algorithm>
#include <bitset>
#include <climits>
#include <map>
#include <optional>
#include <span>

#include "checker/machine/unwind_tables.hpp"
#include "checker/port/original_code.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::array<ZydisRegister, FrameShape::registers> callee_saved{
    ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_R12,
    ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};

// Each register's low byte, the rest of each, and then the frame in units of four bytes, downwards.
constexpr int unit_bytes = 4;
constexpr int units = 244;
constexpr int first_unit = 2 * FrameShape::registers;
using Places = std::bitset<first_unit + units>;

int number_of(ZydisRegister part) {
  const auto* found = std::ranges::find(
      callee_saved, ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part));
  return found == callee_saved.end() ? -1 : static_cast<int>(found - callee_saved.begin());
}

bool is_low_byte(ZydisRegister part) {
  return ZydisRegisterGetClass(part) == ZYDIS_REGCLASS_GPR8 && part != ZYDIS_REGISTER_BH;
}

struct Stack {
  int depth = 0;
  int frame_pointer = FrameShape::unknown;
  std::array<int, FrameShape::registers> saved{};
};

struct Instruction {
  Stack before;
  Places reads;
  Places kills;
  Places live;
  std::vector<const Instruction*> next;
  std::uintptr_t returns_to = 0;  // If it is a call.
};

class FunctionAnalysis {
 public:
  explicit FunctionAnalysis(FunctionTables tables) : tables_(std::move(tables)) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }

  std::vector<CallSite> call_sites() {
    reach(tables_.code.begin, {});
    while (understood_ && !undecoded_.empty()) {
      const std::uintptr_t address = undecoded_.back();
      undecoded_.pop_back();
      decode(address);
    }
    if (!understood_) return {};
    for (bool changed = true; changed;) {
      changed = false;
      for (auto each = code_.rbegin(); each != code_.rend(); ++each) {
        Instruction& instruction = each->second;
        const Places live = instruction.reads | (live_after(instruction) & ~instruction.kills);
        changed |= live != instruction.live;
        instruction.live = live;
      }
    }
    std::vector<CallSite> sites;
    for (const auto& [address, instruction] : code_) {
      if (instruction.returns_to != 0) sites.push_back(site_of(instruction));
    }
    return sites;
  }

 private:
  const Instruction& reach(std::uintptr_t address, const Stack& stack) {
    const auto [known, is_new] = code_.try_emplace(address, Instruction{stack});
    if (is_new) undecoded_.push_back(address);
    const Stack& seen = known->second.before;
    understood_ &= seen.depth == stack.depth && seen.saved == stack.saved;
    return known->second;
  }

  void decode(std::uintptr_t address) {
    ZydisDecodedInstruction decoded;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> storage;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, original_code.at(address),
                                             tables_.code.end - address, &decoded,
                                             storage.data()))) {
      understood_ = false;
      return;
    }
    const std::span operands(storage.data(), decoded.operand_count);
    Instruction& instruction = code_[address];
    std::uintptr_t after = address + decoded.length;
    Stack stack = instruction.before;
    if (decoded.mnemonic != ZYDIS_MNEMONIC_NOP) {
      if (!move_stack(decoded, operands, stack)) note_stack_uses(decoded, operands, instruction);
      note_register_uses(decoded, operands, instruction);
    } else if (!operands.empty() && operands[0].mem.disp.value != 0) {
      instruction.returns_to = after += operands[0].mem.disp.value;  // arch::switch_stack()
    }

    const auto go_to = [&](std::uintptr_t target) {
      instruction.next.push_back(&reach(target, stack));
    };
    const ZydisInstructionCategory category = decoded.meta.category;
    if (category == ZYDIS_CATEGORY_CALL) {
      instruction.returns_to = after;
      if (const std::uintptr_t pad = tables_.landing_pad(address); pad != 0) go_to(pad);
    } else if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) {
      const bool direct = operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
      const std::uintptr_t target = direct ? after + operands[0].imm.value.s : 0;
      if (tables_.code.contains(target)) {
        go_to(target);
      } else {
        understood_ &= stack.depth == 0;  // A tail call, not a table or a cold part.
      }
    }
    const bool ends = category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR ||
                      decoded.mnemonic == ZYDIS_MNEMONIC_UD2;
    if (category == ZYDIS_CATEGORY_RET) understood_ &= stack.depth == 0;
    if (!ends && tables_.code.contains(after)) go_to(after);
  }

  // Follows the instructions that move the stack pointer. False for any other.
  bool move_stack(const ZydisDecodedInstruction& decoded,
                  std::span<const ZydisDecodedOperand> operands, Stack& stack) {
    const auto is = [&](std::size_t index, ZydisRegister wanted) {
      return index < decoded.operand_count_visible &&
             operands[index].type == ZYDIS_OPERAND_TYPE_REGISTER &&
             operands[index].reg.value == wanted;
    };
    const auto deepen = [&](std::int64_t bytes) {
      if (stack.depth != FrameShape::unknown) stack.depth += static_cast<int>(bytes);
    };
    const ZydisMnemonic mnemonic = decoded.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
      const bool of_register = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
      const int number = of_register ? number_of(operands[0].reg.value) : -1;
      if (mnemonic == ZYDIS_MNEMONIC_POP && number >= 0 && stack.saved[number] == stack.depth) {
        stack.saved[number] = 0;
      }
      deepen(mnemonic == ZYDIS_MNEMONIC_PUSH ? 8 : -8);
      if (mnemonic == ZYDIS_MNEMONIC_PUSH && number >= 0 && stack.saved[number] == 0) {
        understood_ &= stack.depth != FrameShape::unknown;
        stack.saved[number] = stack.depth;
      }
      if (mnemonic == ZYDIS_MNEMONIC_PUSH) mark(pushed_, stack.depth, 8);
      if (is(0, ZYDIS_REGISTER_RSP)) escapes_from_ = INT_MAX;
      return !is(0, ZYDIS_REGISTER_RSP) && operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY;
    }
    if (mnemonic == ZYDIS_MNEMONIC_MOV && is(0, ZYDIS_REGISTER_RBP) && is(1, ZYDIS_REGISTER_RSP) &&
        stack.depth == 8 && stack.saved[0] == 8) {
      stack.frame_pointer = stack.depth;
      escapes_from_ = INT_MAX;
      return true;
    }
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
      understood_ &= stack.frame_pointer == 8;
      stack = {};
      return true;
    }
    if (!is(0, ZYDIS_REGISTER_RSP) ||
        (operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) {
      return false;
    }
    const bool by_constant = operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (by_constant && (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD)) {
      deepen(operands[1].imm.value.s * (mnemonic == ZYDIS_MNEMONIC_SUB ? 1 : -1));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA && operands[1].mem.base == ZYDIS_REGISTER_RBP) {
      stack.depth = stack.frame_pointer - static_cast<int>(operands[1].mem.disp.value);
      understood_ &= stack.frame_pointer != FrameShape::unknown;
    } else {
      stack.depth = FrameShape::unknown;
      understood_ &= stack.frame_pointer != FrameShape::unknown;
    }
    return true;
  }

  static void note_register_uses(const ZydisDecodedInstruction& decoded,
                                 std::span<const ZydisDecodedOperand> operands,
                                 Instruction& instruction) {
    const bool clears = decoded.mnemonic == ZYDIS_MNEMONIC_XOR &&
                        operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                        operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                        operands[0].reg.value == operands[1].reg.value;
    const auto add = [](Places& places, ZydisRegister part) {
      const int number = number_of(part);
      if (number < 0) return;
      places.set(number);
      if (!is_low_byte(part)) places.set(FrameShape::registers + number);
    };
    for (const ZydisDecodedOperand& operand : operands) {
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
        add(instruction.reads, operand.mem.base);
        add(instruction.reads, operand.mem.index);
      } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
        if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 && !clears) {
          add(instruction.reads, operand.reg.value);
        }
        // A write to fewer than 32 bits keeps the rest.
        if ((operand.actions & ZYDIS_OPERAND_ACTION_WRITE) != 0 &&
            (operand.size >= 32 || is_low_byte(operand.reg.value))) {
          add(instruction.kills, operand.reg.value);
        }
      }
    }
  }

  void note_stack_uses(const ZydisDecodedInstruction& decoded,
                       std::span<const ZydisDecodedOperand> operands, Instruction& instruction) {
    const int depth = instruction.before.depth;
    for (const ZydisDecodedOperand& operand : operands.first(decoded.operand_count_visible)) {
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value == ZYDIS_REGISTER_RSP) {
        escapes_from_ = std::max(escapes_from_, depth);
      }
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.base != ZYDIS_REGISTER_RSP)
        continue;
      const int offset = depth - static_cast<int>(operand.mem.disp.value);
      const int bytes = operand.size / 8;
      if (operand.mem.type != ZYDIS_MEMOP_TYPE_MEM || operand.mem.index != ZYDIS_REGISTER_NONE) {
        escapes_from_ = std::max(escapes_from_, offset);
      } else if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0) {
        mark(instruction.reads, offset, bytes);
        mark(ever_read_, offset, bytes);
      } else {
        const bool whole = offset % unit_bytes == 0 && bytes % unit_bytes == 0;
        if (whole && (operand.actions & ZYDIS_OPERAND_ACTION_WRITE) != 0) {
          mark(instruction.kills, offset, bytes);
        }
        mark(ever_written_, offset, bytes);
      }
    }
  }

  static void mark(Places& places, int offset, int bytes) {
    const int last = std::min((offset - 1) / unit_bytes, units - 1);
    for (int unit = std::max(offset - bytes, 0) / unit_bytes; offset > 0 && unit <= last; ++unit) {
      places.set(first_unit + unit);
    }
  }

  static Places live_after(const Instruction& instruction) {
    Places live;
    for (const Instruction* next : instruction.next) live |= next->live;
    return live;
  }

  CallSite site_of(const Instruction& call) const {
    const Stack& stack = call.before;
    FrameShape shape{stack.depth, stack.frame_pointer, stack.saved};
    // What is written and never read may be an argument to this very call.
    const Places needed = live_after(call) | pushed_ | (ever_written_ & ~ever_read_);
    for (int number = 0; number < FrameShape::registers; ++number) {
      const bool is_kept = stack.saved[number] == 0 || needed[FrameShape::registers + number];
      shape.live_bits[number] = is_kept ? UINT64_MAX : needed[number] ? UINT8_MAX : 0;
    }
    if (stack.frame_pointer != FrameShape::unknown) shape.live_bits[0] = UINT64_MAX;
    std::vector<FrameShape::Bytes> dead;
    // An object whose address is taken may reach any way up from there.
    for (int unit = std::min(stack.depth / unit_bytes, units) - 1;
         unit >= 0 && unit * unit_bytes >= escapes_from_; --unit) {
      if (needed[first_unit + unit]) continue;
      const int from = stack.depth - (unit + 1) * unit_bytes;
      if (dead.empty() || dead.back().from_stack_pointer + dead.back().length != from)
        dead.push_back({from, 0});
      dead.back().length += unit_bytes;
    }
    return {call.returns_to, shape, dead};
  }

  FunctionTables tables_;
  ZydisDecoder decoder_{};
  std::map<std::uintptr_t, Instruction> code_;
  std::vector<std::uintptr_t> undecoded_;
  bool understood_ = true;
  int escapes_from_ = 0;  // The lowest place whose address is taken.
  Places pushed_;
  Places ever_read_;
  Places ever_written_;
};

}  // namespace

std::vector<CallSite> analyse_function_at(std::uintptr_t return_address) {
  std::optional<FunctionTables> tables = function_tables(return_address - 1);
  return tables ? FunctionAnalysis(std::move(*tables)).call_sites() : std::vector<CallSite>();
}

}  // namespace lifeguard::checker

#else

std::vector<lifeguard::checker::CallSite> lifeguard::checker::analyse_function_at(
    std::uintptr_t /*return_address*/) {
  return {};
}

#endif
