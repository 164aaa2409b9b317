// What a call frame looks like while it waits for a call to return, read from its machine code.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace lifeguard::checker {

// Offsets count down from the frame's own return address.
struct FrameShape {
  static constexpr int registers = 6;  // Callee-saved; the frame pointer is number 0.
  static constexpr int unknown = -1;

  struct Bytes {
    int from_stack_pointer = 0;
    int length = 0;
  };

  int stack_pointer = 0;
  int frame_pointer = unknown;         // Needed only if the stack pointer's offset is unknown.
  std::array<int, registers> saved{};  // Where the caller's values are kept; 0 if they are not.
  std::array<std::uint64_t, registers>
      live_bits{};  // The others are not read before they are written.
  std::span<const Bytes> dead_bytes;
};

// A frame as it is at one call. The shape's dead bytes are not filled in.
struct CallSite {
  std::uintptr_t return_address = 0;
  FrameShape shape;
  std::vector<FrameShape::Bytes> dead_bytes;
};

// All the calls of the function that holds this one. None for code that the analysis cannot follow,
// and on processors other than x86-64.
std::vector<CallSite> analyse_function_at(std::uintptr_t return_address);

// Null where the analysis has no answer.
const FrameShape* frame_shape_at(std::uintptr_t return_address);

// From now on, this process and those that it forks analyse each function once between them.
void share_frame_shapes();

}  // namespace lifeguard::checker
