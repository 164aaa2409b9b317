// Where the checked program's threads keep their memory, and the limits on one execution.
//
// Each thread has a slot at a fixed address, so a pointer means the same in every execution and
// every process, whatever the other threads did first.
#pragma once

#include <cstddef>
#include <cstdint>

#include "checker/base/instrumentation.hpp"

namespace lifeguard::checker {

constexpr std::size_t megabyte = std::size_t{1} << 20;

namespace limits {
// At one time. Some aarch64 kernels, and qemu, have addresses for no more slots than this.
#ifdef __aarch64__
constexpr int threads = 256;
#else
constexpr int threads = 1024;
#endif
// Past this many, a new thread takes the slot of one that is gone, if any is. That spoils a proof.
constexpr int threads_before_reuse = 256;
constexpr std::size_t heap_bytes = 512 * megabyte;
constexpr std::size_t default_stack_bytes = 8 * megabyte;
constexpr std::size_t stack_bytes = 256 * megabyte;
// Each takes some 130 bytes, so this many fit the memory that a search is allowed by default.
constexpr std::size_t steps = 12'000'000;
constexpr int seconds_between_steps = 3;
}  // namespace limits

namespace layout {
constexpr std::uintptr_t base = std::uintptr_t{64} << 30;
constexpr std::size_t slot_bytes = 1024 * megabyte;

// Offsets within a slot.
constexpr std::size_t stack_top = 320 * megabyte;
constexpr std::size_t donor_stack = 352 * megabyte;
constexpr std::size_t donor_stack_bytes = 64 * megabyte;
constexpr std::size_t address_map = 448 * megabyte;
constexpr std::size_t heap = 512 * megabyte;

constexpr std::uintptr_t slot(int thread) { return base + thread * slot_bytes; }
constexpr bool in_slots(std::uintptr_t address) {
  return address - base < limits::threads * slot_bytes;
}
constexpr int owner(std::uintptr_t address) {
  return static_cast<int>((address - base) / slot_bytes);
}
constexpr bool in_heap(std::uintptr_t address) {
  return in_slots(address) && address % slot_bytes >= heap;
}
constexpr bool in_stack(std::uintptr_t address, int thread) {
  return address - slot(thread) < stack_top;
}
// Thread-local variables are among its donor's.
constexpr bool in_thread_locals(std::uintptr_t address) {
  return in_slots(address) && address % slot_bytes - donor_stack < donor_stack_bytes;
}
// Shifts each thread's busiest bytes onto cache sets of their own.
constexpr std::size_t colour(int thread) { return std::size_t{896} * thread % 4096; }
constexpr std::size_t heap_colour(int thread) { return colour(thread + 2) * 2; }
// Where something lies in every slot, given where it lies in this thread's. A colour is a whole
// number of words even in the address map.
constexpr std::size_t without_colour(int thread, std::size_t offset) {
  if (offset <= stack_top) return offset + colour(thread);
  if (offset >= heap) return offset - heap_colour(thread);
  if (offset < address_map) return offset;
  return offset - address_map < heap / granule ? offset + colour(thread) / granule
                                               : offset - heap_colour(thread) / granule;
}
}  // namespace layout

struct Span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t size() const { return end - begin; }
  bool contains(std::uintptr_t address) const { return address - begin < size(); }
  bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
};

template <class T>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline std::uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace lifeguard::checker
