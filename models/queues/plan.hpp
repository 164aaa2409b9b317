// Turns an outline into a client program that cannot deadlock on a correct queue. The named
// scenarios and the generator both write their programs through this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/queues/program.hpp"

namespace lifeguard::queues {

// One capacity that the queue can be asked for.
struct Size {
  int asked = 0;
  int room = 0;   // How many items it takes before a push blocks or fails. 0: there is no end.
  int limit = 0;  // The most that it may hold.
  int form = 0;   // See subject.h.
};

// What a queue lets its callers do. The lists hold the numbers of calls.
struct Offer {
  int producers = 2;
  int consumers = 2;  // For a work-stealing deque, the thieves.
  std::vector<Size> sizes{{}};
  bool chooses_capacity = false;
  std::vector<int> sure_pushes{};  // They wait for room, or never need to.
  std::vector<int> try_pushes{};
  std::vector<int> blocking_pops{};
  std::vector<int> try_pops{};
  std::vector<int> steals{};  // With any, only main may push and pop.
  std::optional<int> close{};
  bool push_needs_room = false;  // Its caller must know that the queue is not full.
  bool keeps_order = true;
  bool refuses_late_push = true;
  std::string failing_run{};  // A long program that it has been seen to fail.

  // How many programs it takes to use every call.
  [[nodiscard]] int variants() const;
};

enum class Action { try_push, push, try_pop, pop, close };

// Main is producer 0.
struct Move {
  enum Side { producer, consumer, closer } side;
  int thread;
  Action action;
};

struct Plan {
  int size = 0;     // In Offer::sizes.
  int variant = 0;  // Which of the calls of each kind to use.
  int laps = 0;     // Items that pass through first, so that a ring wraps around.
  int prefill = 0;
  int rules = 0;
  bool refills = false;  // At the end it must have all of its room again, or room for two.
  std::vector<Move> moves{};
  int cycles = 0;  // Items that pass through after the prefill, so that it wraps around with them.
  bool empties_each_lap = false;  // A pop then finds nothing.
  bool is_abandoned = false;      // It is destroyed with its items still in it.
  // In place of moves: main's steps and other threads', which are taken as they are.
  Program extra{};
  std::vector<Program> others{};
};

// A step that returns only once it has pushed, or popped.
Step waiting_push(const Offer& offer, int variant = 0);
Step waiting_pop(const Offer& offer, int variant = 0, bool steals = false);

// Pushes and pops are added until every one that waits can finish. Returns nothing if the plan
// asks for what the queue does not offer, and an empty text if no additions are enough.
std::optional<std::string> write_plan(const Offer& offer, const Plan& plan);

}  // namespace lifeguard::queues
