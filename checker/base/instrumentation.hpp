// What the compiler pass and the runtime agree on. checker/pass emits the calls, and
// checker/hooks/compiler.cpp defines them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "checker/base/order.hpp"

namespace lifeguard::checker {

// What a thread does between two synchronising steps goes into a log, one entry each.
enum class LogKind : std::uint8_t {
  read,
  write,
  end_local,
  begin_local,
  enter_library,   // Frames below the address may be a library's, whose locals are not known.
  unwound,         // Every frame below the address has ended.
  compare,         // The address is compared with another.
  call_out,        // Code that keeps no log may be about to run.
  as_number,       // What follows may depend on which thread's the address is.
  begin_iterator,  // The local is an iterator. The size is its Container.
  read_number,     // Logged as a read, and with as_number if the bytes are an address's.
};

// Holds the code that the pass has compiled, and no other.
constexpr std::string_view instrumented_code_section = "lifeguard_code";

constexpr int log_kind_bits = 4;
constexpr std::size_t largest_log_entry = 0xff0;

// Objects start on a granule, and at least one granule lies between two of them.
constexpr std::size_t granule = 16;

// Wide enough that any member of one element too many lands in it.
constexpr std::size_t gap_after(std::size_t element_bytes) {
  constexpr std::size_t widest = 128;
  return element_bytes >= widest ? widest : (element_bytes / granule + 1) * granule;
}

constexpr std::size_t whole_granules(std::size_t bytes) {
  return (bytes + granule - 1) / granule * granule;
}

// Memory starts out filled with the junk byte, and a destroyed object with the same byte with this
// bit flipped. Copying needs no tracking: it copies the junk.
constexpr std::uint8_t destroyed_bit = 1;
constexpr std::uint8_t usual_junk_byte = 0xc1;  // Neither it nor its twin occurs in UTF-8.

enum class AtomicKind : std::uint8_t {
  load,
  store,
  strong_swap,
  weak_swap,
  exchange,
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  nand
};

// Passed as one word.
struct alignas(8) AtomicShape {
  AtomicKind kind = AtomicKind::load;
  std::uint8_t size = 0;
  Order order = Order::relaxed;
  Order failure_order = Order::relaxed;
  std::uint16_t is_volatile = 0;
  std::uint16_t ignores_result = 0;
};

// Those that can invalidate an iterator whose element stays alive.
enum class Container : std::uint8_t { contiguous = 1, deque, hash_table };

// Which part of a stream a member function is called on. `format` is a stream that is given to a
// manipulator such as std::setw.
enum class StreamPart : std::uint8_t { stream, format, state, buffer };

struct GlobalBounds {
  std::uintptr_t address;
  std::size_t size;
  std::size_t size_with_gap;
};

// Every instrumented program defines one, as __lifeguard_program.
struct ProgramBounds {
  const GlobalBounds* globals_begin;
  const GlobalBounds* globals_end;
  std::uintptr_t code_begin;  // What the pass compiled.
  std::uintptr_t code_end;
  const char* prebuilt;  // The libraries on the command line; empty if there are none.
};

}  // namespace lifeguard::checker
