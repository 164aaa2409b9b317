// The program and the libraries loaded with it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lifeguard::checker {

struct Span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
};

struct Image {
  using Initialiser = void (*)(int, char**, char**);
  using Finaliser = void (*)();

  Span program;
  Span runtime;
  Span standard_library;
  std::vector<Span> system;  // libc, the loader, the unwinder, and what only the checker uses.
  std::vector<Span> program_data;
  std::vector<Span> library_data;
  std::span<const Initialiser> initialisers;
  std::span<const Finaliser> finalisers;
  bool jumps_between_frames = false;  // It uses setjmp or getcontext, which return twice.
  bool cancels_threads = false;       // The program calls pthread_cancel somewhere.

  bool in_system(std::uintptr_t address) const;
};

const Image& image();

// The calling thread's thread-local variables, apart from the system libraries'.
std::vector<Span> thread_local_spans();

// Whether the line at this address is in the C++ library or its headers.
bool in_library_header(std::uintptr_t pc);

}  // namespace lifeguard::checker
