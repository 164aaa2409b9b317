// A client program for a queue, in the form of models/contract/program.hpp.
//
// In "q2FpJe1vHc1", main starts a thread that waits for an item with call 1, pushes an item with
// call 0, joins the thread, and empties the queue. Items are numbered in the order of their steps.
#pragma once

#include <vector>

#include "models/contract/program.hpp"

namespace lifeguard::queues {

enum class Op : char {
  // These come first.
  capacity = 'q',  // What the queue is asked for.
  form = 'f',      // In lifeguard_queue::describe_form.
  limit = 'k',     // The most that it may hold, if it is bounded.
  room = 'm',      // And how many it surely has room for.
  rules = 'r',     // A sum of `rule`s.

  thread = 'H',  // A label. The steps up to the next are another thread's.

  // The number is that of a call in lifeguard_queue::calls.
  try_push = 't',
  push = 'p',  // It may block, and fails only once the queue is closed.
  retry_push = 'P',
  try_pop = 'y',
  pop = 'c',
  retry_pop = 'C',
  close = 'x',
  empty = 'e',      // Tries to pop until there is nothing.
  take_rest = 'E',  // Waits for as many items as there should be.
  push_many = 'B',  // Two items, as often as it takes.
  pop_many = 'A',   // Until it has at least two, or only once if the queue is to be closed.
  clear = 'K',
  ask = 'Q',
  measure = 'N',  // Asks for the size, or whether it is empty, and checks the answer.

  fork = 'F',  // Starts every other thread.
  join = 'J',
  destroy = 'D',
  judge = 'v',  // Checks the history, and destroys the queue. A probe leaves it out.
};

namespace rule {
// The calls take effect one at a time, in an order that keeps to real time. To know real time, the
// threads synchronise around each call; that hides races, so the other programs do without it.
inline constexpr int linearizable = 1;
// The same, except that a call may fail for no reason.
inline constexpr int total_order = 2;
inline constexpr int refusal = 4;  // A push after close fails.
}  // namespace rule

using Step = contract::BasicStep<Op>;
using Program = std::vector<Step>;

constexpr bool is_push(Op op) {
  return op == Op::try_push || op == Op::push || op == Op::retry_push;
}
constexpr bool is_pop(Op op) { return op == Op::try_pop || op == Op::pop || op == Op::retry_pop; }

constexpr bool is_other_call(Op op) {
  return op == Op::push_many || op == Op::pop_many || op == Op::clear || op == Op::ask ||
         op == Op::measure;
}

inline constexpr int items_in_batch = 2;

// How many different values the items have: the second if they are bytes. Each is prime, so that a
// ring's size is no multiple of it.
inline constexpr int most_values = 4093;
inline constexpr int values_of_a_byte = 113;

inline constexpr int most_threads = 9;  // Four producers, four consumers, and one that closes.

}  // namespace lifeguard::queues
