// The instruction set of the small concurrent programs. program.hpp gives their text form.
#pragma once

#include <cstdint>

namespace lifeguard::conformance {

enum class Operation : char {
  // On the atomics x, y and z.
  load = 'A',
  store,
  add,
  count,  // A relaxed addition whose result is not used.
  swap,
  cas,
  weak_cas,
  fence,
  // On the plain variables p and q.
  read,
  write,
  increment,
  // On the mutexes m and n, one read-write lock, one condition variable and one semaphore.
  lock,
  try_lock,
  unlock,
  read_lock,
  write_lock,
  read_write_unlock,
  wait,
  timed_wait,
  signal,
  broadcast,
  post,
  take,
  try_take,
  meet,  // At the barrier for two threads, or the one for three.
  pass,  // The same, without asking whether it is the serial thread.
  // Control. A condition looks at the last value that the thread read.
  yield,
  forget,
  if_equal,
  end_if,
  loop,
  while_equal,
  end_thread,
  same_thread,  // A whole thread that runs the very code of the thread before it.
};

// A number from 0 to 9, held as its digit.
class Digit {
 public:
  constexpr Digit() = default;
  constexpr explicit Digit(int number) : character_(static_cast<char>('0' + number)) {}
  constexpr int operator*() const { return character_ - '0'; }
  bool operator==(const Digit&) const = default;

 private:
  char character_ = '0';
};

// Every byte is printable, so an array of these is a command-line argument and needs no parsing.
struct Instruction {
  Operation operation = Operation::end_thread;
  Digit object;
  Digit value;
  Digit expected;
  Digit order;  // __ATOMIC_RELAXED and its kin.
  Digit failure_order;

  bool operator==(const Instruction&) const = default;
};

constexpr int max_threads = 5;
constexpr int atomic_count = 3;
constexpr int plain_count = 2;
constexpr int mutex_count = 2;
constexpr int spurious_failure = 9;  // What a weak CAS "reads" when it fails for no reason.

// A list of values, one hexadecimal digit each, behind a leading 1.
using Values = std::uint64_t;
constexpr Values no_values = 1;
constexpr Values append(Values values, int value) { return values * 16 + (value & 15); }
constexpr int last(Values values) { return static_cast<int>(values % 16); }

// Returns the end_if that closes the if_equal at `instruction`.
constexpr const Instruction* matching_end(const Instruction* instruction) {
  for (int depth = 0;; ++instruction) {
    depth += static_cast<int>(instruction->operation == Operation::if_equal);
    depth -= static_cast<int>(instruction->operation == Operation::end_if);
    if (depth == 0) return instruction;
  }
}

// One thread's place in its code, and what it has read.
struct Cursor {
  const Instruction* next = nullptr;
  Values values = no_values;
  const Instruction* loop_start = nullptr;
  Values values_before_loop = no_values;

  // Carries out a control instruction. Only a loop's last round leaves values behind.
  constexpr void control(const Instruction& instruction) {
    const bool equal = last(values) == *instruction.value;
    if (instruction.operation == Operation::forget) {
      values = no_values;
    } else if (instruction.operation == Operation::if_equal && !equal) {
      next = matching_end(&instruction);
    } else if (instruction.operation == Operation::loop) {
      loop_start = next;
      values_before_loop = values;
    } else if (instruction.operation == Operation::while_equal && equal) {
      next = loop_start;
      values = values_before_loop;
    } else if (instruction.operation == Operation::while_equal) {
      loop_start = nullptr;
      values_before_loop = no_values;
    }
  }
};

}  // namespace lifeguard::conformance
