#include "checker/runtime/hidden_atomics.hpp"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "checker/runtime/image.hpp"
#include "checker/runtime/layout.hpp"

#if defined(__x86_64__)
#include <Zydis/Zydis.h>
#endif

namespace lifeguard::checker {
namespace {

std::set<std::uintptr_t> atomic_instructions;

#if defined(__x86_64__)

constexpr std::uint16_t illegal_instruction = 0x0b0f;  // ud2

void find_atomic_instructions(Span code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  for (std::uintptr_t pc = code.begin; ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
           &decoder, nullptr, pointer_to<void>(pc), code.end - pc, &instruction));
       pc += instruction.length) {
    constexpr int both_registers = 3;
    const bool swaps_with_memory = instruction.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                                   (instruction.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 &&
                                   instruction.raw.modrm.mod != both_registers;
    if (swaps_with_memory || (instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0) {
      atomic_instructions.insert(pc);
    }
  }
}

#else

constexpr std::uint32_t illegal_instruction = 0;  // udf

void find_atomic_instructions(Span code) {
  for (std::uintptr_t pc = code.begin; pc < code.end; pc += sizeof(std::uint32_t)) {
    const std::uint32_t instruction = *pointer_to<std::uint32_t>(pc);
    const bool exclusive_or_ordered = (instruction & 0x3f000000) == 0x08000000;
    const bool updates_memory = (instruction & 0x3f200c00) == 0x38200000;
    if (exclusive_or_ordered || updates_memory) atomic_instructions.insert(pc);
  }
}

#endif

void plant_trap(std::uintptr_t pc) {
  const std::uintptr_t page = pc & -static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t end = pc + sizeof illegal_instruction;
  mprotect(pointer_to<void>(page), end - page, PROT_READ | PROT_WRITE);
  std::memcpy(pointer_to<void>(pc), &illegal_instruction, sizeof illegal_instruction);
  mprotect(pointer_to<void>(page), end - page, PROT_READ | PROT_EXEC);
  __builtin___clear_cache(pointer_to<char>(pc), pointer_to<char>(end));
}

}  // namespace

void trap_hidden_atomics() {
  const int file = open("/proc/self/exe", O_RDONLY);
  Dwarf* debug = dwarf_begin(file, DWARF_C_READ);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(debug, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Addr base = 0;
    Span code;
    for (std::ptrdiff_t next = 0;
         (next = dwarf_ranges(&unit, next, &base, &code.begin, &code.end)) > 0;) {
      // The linker gives the address 0 to the copies of a function that it drops.
      if (image().program.contains(code.begin)) find_atomic_instructions(code);
    }
  }
  dwarf_end(debug);
  close(file);
  for (const std::uintptr_t pc : atomic_instructions) plant_trap(pc);
}

bool is_hidden_atomic(std::uintptr_t pc) { return atomic_instructions.contains(pc); }

}  // namespace lifeguard::checker
