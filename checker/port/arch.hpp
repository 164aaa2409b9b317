// Everything that depends on the processor: x86-64 or aarch64.
#pragma once

#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <array>
#include <bit>
#include <csetjmp>
#include <cstdint>
#include <span>

namespace lifeguard::checker::arch {

// switch_stack() saves only the frame pointer and the place to go on; the compiler saves the rest.
// It jumps instead of returning, which keeps the return predictor in step, and clears registers so
// that nothing from the other side leaks into a state's hash. The unit needs -mno-red-zone.

#if defined(__x86_64__)

constexpr int dwarf_stack_pointer = 7;
inline constexpr std::array dwarf_callee_saved{3, 6, 12, 13, 14, 15};

[[gnu::always_inline]] inline void switch_stack(void** save, void* load) {
  asm volatile(
      "nopl 1f - 0f(%%rax)\n"  // Tells the liveness analysis to read this as a call.
      "0: lea 1f(%%rip), %%rax; push %%rax; push %%rbp; mov %%rsp, (%0)\n"
      "mov %1, %%rsp; pop %%rbp; pop %%rax; jmp *%%rax\n"
      "1: xor %%ebx, %%ebx; xor %%ecx, %%ecx; xor %%edx, %%edx; xor %%esi, %%esi\n"
      "xor %%edi, %%edi; xor %%r8d, %%r8d; xor %%r9d, %%r9d; xor %%r12d, %%r12d\n"
      "xor %%r13d, %%r13d; xor %%r14d, %%r14d; xor %%r15d, %%r15d"
      : "+D"(save), "+S"(load)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
}

// Where a new stack starts. It ends every backtrace, and calls lifeguard_thread_main().
[[gnu::naked]] inline void stack_entry() {
  asm(".cfi_undefined rip\n"
      "xor %ebx, %ebx; xor %r12d, %r12d; xor %r13d, %r13d; xor %r14d, %r14d; xor %r15d, %r15d\n"
      "call lifeguard_thread_main; ud2");
}

inline std::uintptr_t thread_pointer() {
  std::uintptr_t pointer = 0;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

inline void set_thread_pointer(std::uintptr_t pointer) {
  constexpr unsigned long fsgsbase = 2;  // Linux 5.9 and later.
  constexpr long arch_set_fs = 0x1002;
  static const bool has_instruction = (getauxval(AT_HWCAP2) & fsgsbase) != 0;
  if (has_instruction) {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    long call = SYS_arch_prctl;
    asm volatile("syscall" : "+a"(call) : "D"(arch_set_fs), "S"(pointer) : "rcx", "r11", "memory");
  }
}

// What setjmp() has saved, xor a secret of the process's.
inline std::uintptr_t scrambled_stack_pointer(const __jmp_buf_tag& place) {
  return std::rotr(static_cast<std::uintptr_t>(place.__jmpbuf[6]), 17);
}

inline std::uintptr_t stack_pointer(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RSP];
}

inline void go_on_at(ucontext_t& context, void (*function)()) {
  context.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(function);
}

// Sets the stack pointer and the callee-saved registers, given by their DWARF numbers.
inline void set_registers(ucontext_t& context, std::uintptr_t pc,
                          std::span<const std::uintptr_t> values) {
  constexpr std::array places{REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15};
  greg_t* registers = context.uc_mcontext.gregs;
  for (std::size_t i = 0; i < places.size(); ++i)
    registers[places[i]] = static_cast<greg_t>(values[dwarf_callee_saved[i]]);
  registers[REG_RSP] = static_cast<greg_t>(values[dwarf_stack_pointer]);
  registers[REG_RIP] = static_cast<greg_t>(pc);
}

inline std::uintptr_t main_behind(std::uintptr_t entry) { return entry; }

inline constexpr std::uint8_t breakpoint = 0xcc;  // int3

inline std::uintptr_t breakpoint_hit(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP] - sizeof breakpoint;
}

inline std::span<const std::byte> registers(const ucontext_t& context) {
  return std::as_bytes(std::span(context.uc_mcontext.gregs, REG_RIP + 1));
}

inline std::span<const std::byte> vector_registers(const ucontext_t& context) {
  return std::as_bytes(std::span(context.uc_mcontext.fpregs->_xmm));
}

#elif defined(__aarch64__)

constexpr int dwarf_stack_pointer = 31;
inline constexpr std::array dwarf_callee_saved{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};

[[gnu::always_inline]] inline void switch_stack(void** save, void* load) {
  register void** x0 asm("x0") = save;
  register void* x1 asm("x1") = load;
  asm volatile(
      "adr x2, 1f; stp x29, x2, [sp, -16]!; mov x2, sp; str x2, [%0]\n"
      "mov sp, %1; ldp x29, x16, [sp], 16; br x16\n"
      "1: mov x19, 0; mov x20, 0; mov x21, 0; mov x22, 0; mov x23, 0; mov x24, 0; mov x25, 0\n"
      "mov x26, 0; mov x27, 0; mov x28, 0; movi d8, 0; movi d9, 0; movi d10, 0; movi d11, 0\n"
      "movi d12, 0; movi d13, 0; movi d14, 0; movi d15, 0"
      : "+r"(x0), "+r"(x1)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
        "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
        "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12",
        "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",
        "v26", "v27", "v28", "v29", "v30", "v31", "memory", "cc");
}

[[gnu::noinline]] inline void stack_entry() {
  asm volatile(
      ".cfi_undefined x30\n"
      "mov x19, 0; mov x20, 0; mov x21, 0; mov x22, 0; mov x23, 0; mov x24, 0; mov x25, 0\n"
      "mov x26, 0; mov x27, 0; mov x28, 0; bl lifeguard_thread_main; brk 0");
}

inline std::uintptr_t thread_pointer() {
  std::uintptr_t pointer = 0;
  asm volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

inline void set_thread_pointer(std::uintptr_t pointer) {
  asm volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

inline std::uintptr_t scrambled_stack_pointer(const __jmp_buf_tag& place) {
  return place.__jmpbuf[13];
}

inline std::uintptr_t stack_pointer(const ucontext_t& context) { return context.uc_mcontext.sp; }

inline void go_on_at(ucontext_t& context, void (*function)()) {
  context.uc_mcontext.pc = reinterpret_cast<std::uintptr_t>(function);
}

inline void set_registers(ucontext_t& context, std::uintptr_t pc,
                          std::span<const std::uintptr_t> values) {
  for (const int saved : dwarf_callee_saved) context.uc_mcontext.regs[saved] = values[saved];
  context.uc_mcontext.sp = values[dwarf_stack_pointer];
  context.uc_mcontext.pc = pc;
}

// glibc's start-up code passes a stub in place of main(): a hint, and then a branch to it.
inline std::uintptr_t main_behind(std::uintptr_t entry) {
  const auto* code = reinterpret_cast<const std::uint32_t*>(entry);
  const bool is_stub = (code[0] & 0xfffff01f) == 0xd503201f && code[1] >> 26 == 0b000101;
  const std::intptr_t words = static_cast<std::int32_t>(code[1] << 6) >> 6;
  return is_stub ? entry + sizeof *code * (1 + words) : entry;
}

inline constexpr std::uint32_t breakpoint = 0xd4200000;  // brk #0

inline std::uintptr_t breakpoint_hit(const ucontext_t& context) { return context.uc_mcontext.pc; }

inline std::span<const std::byte> registers(const ucontext_t& context) {
  constexpr std::size_t with_sp_and_pc = 33;
  return std::as_bytes(std::span(&context.uc_mcontext.regs[0], with_sp_and_pc));
}

inline std::span<const std::byte> vector_registers(const ucontext_t& context) {
  constexpr std::size_t fpsimd_record = 528;
  return std::as_bytes(std::span(&context.uc_mcontext.__reserved[0], fpsimd_record));
}

#else
#error "The checker runs on x86-64 and aarch64."
#endif

// Returns the stack pointer from which switch_stack() starts a new thread.
inline void* prepare_stack(std::uintptr_t top) {
  auto* words = reinterpret_cast<std::uintptr_t*>(top) - 2;
  words[0] = 0;
  words[1] = reinterpret_cast<std::uintptr_t>(&stack_entry);
  return words;
}

}  // namespace lifeguard::checker::arch
