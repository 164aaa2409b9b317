// A client program: what some threads and tasks do with a pool, as a list of steps.
//
// As text, a step is a letter and a number, unless that is 0. In "w2CsZ1aDTs1", a pool of 2 workers
// is given task 0 and resized to 1; main awaits the task and destroys the pool; task 0 submits
// task 1. The steps before the first label are main's.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <string>
#include <vector>

namespace lifeguard::contract {

enum class Op : char {
  none = 0,

  // These come first.
  workers = 'w',
  capacity = 'q',
  rules = 'r',            // A sum of `rule`s.
  failing_threads = 'X',  // So many of the pool's threads may fail to start.

  // Labels. The steps up to the next label are this task's, or this client thread's.
  task = 'T',
  thread = 'H',

  // The number is a task.
  submit = 's',
  submit_for_future = 'f',
  try_submit = 'y',
  submit_tracked = 'k',    // With a function object that counts its copies.
  insist = 'n',            // Submits until the pool accepts.
  submit_to_second = 'o',  // Insists too.
  submit_other = 'U',      // Insists, in one other call, on each task up to this that is still new.
  get = 'g',
  await = 'a',        // Blocks until the task has finished, with no help from the pool.
  await_start = 'b',  // Or until it has started.
  release = 'l',      // Lets it go on from `block`.

  // For a task.
  block = 'h',
  raise = 'x',  // Throws, as its last step. The number is a `Thrown`.

  // The number is one of Subject::other_call().
  use = 'u',         // Chooses the call for `submit_other`.
  timed_wait = 'V',  // Until it says that the work is done.
  ask = 'Q',
  clear = 'K',  // It may drop any task that the program does not await.

  wait = 'W',
  pause = 'P',
  resume = 'R',
  resize = 'Z',  // The number is the new size.
  shutdown = 'S',
  restart = 'G',  // After a shutdown. The number is the size, if it takes one.
  fork = 'F',     // The number is a client thread.
  join = 'J',

  // The number is a pool: 0, or 1 for the second.
  create = 'C',
  end = 'D',      // Shuts down if need be, joins the client threads, and destroys the pool.
  destroy = 'E',  // The destructor alone.
};

enum class Thrown { standard, foreign };

// Rules that are not checked in every program, since a pool may be excused from them.
namespace rule {
inline constexpr int bound = 1;
inline constexpr int on_worker = 2;  // The first task does not run inside submit.
inline constexpr int fixed_threads = 4;
inline constexpr int captures = 8;
inline constexpr int paused_drain = 16;  // Ending a paused pool runs its queued tasks.
inline constexpr int report = 32;        // A probe: the outcome tells the pool's status codes.
}  // namespace rule

// A queue of two is the smallest that every ring can be.
inline constexpr int tight_capacity = 2;
inline constexpr int roomy_capacity = 8;

template <class Operation>
struct BasicStep {
  Operation op;
  int number = 0;

  bool operator==(const BasicStep&) const = default;
};

using Step = BasicStep<Op>;
using Program = std::vector<Step>;

constexpr bool is_label(Op op) { return op == Op::task || op == Op::thread; }

constexpr bool is_other_call(Op op) {
  return op == Op::use || op == Op::timed_wait || op == Op::ask || op == Op::clear;
}

constexpr bool is_submit(Op op) {
  return op == Op::submit || op == Op::submit_for_future || op == Op::try_submit ||
         op == Op::submit_tracked || op == Op::insist || op == Op::submit_to_second ||
         op == Op::submit_other;
}

template <class Operation>
void parse_steps(const char* text, std::vector<BasicStep<Operation>>& steps) {
  while (*text != '\0') {
    BasicStep<Operation> step{static_cast<Operation>(*text++)};
    while (*text >= '0' && *text <= '9') step.number = 10 * step.number + (*text++ - '0');
    steps.push_back(step);
  }
}

template <class Operation>
std::vector<BasicStep<Operation>> steps_of(const std::string& text) {
  std::vector<BasicStep<Operation>> steps;
  parse_steps(text.c_str(), steps);
  return steps;
}

template <class Operation>
std::string to_text(const std::vector<BasicStep<Operation>>& steps) {
  std::string text;
  for (const auto& [op, number] : steps) {
    text += static_cast<char>(op);
    if (number != 0) text += std::to_string(number);
  }
  return text;
}

// The number of the first such step.
template <class Operation>
int number_of(const std::vector<BasicStep<Operation>>& steps, Operation op, int otherwise = 0) {
  for (const auto& step : steps) {
    if (step.op == op) return step.number;
  }
  return otherwise;
}

template <class Operation>
bool has_step(const std::vector<BasicStep<Operation>>& steps, Operation op) {
  return number_of(steps, op, -1) >= 0;
}

}  // namespace lifeguard::contract
