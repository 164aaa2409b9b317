// The parts of one execution. Each owns its state, and knows only the parts declared before it.
#pragma once

#include "checker/machine/accesses.hpp"
#include "checker/machine/heap.hpp"
#include "checker/machine/joins.hpp"
#include "checker/machine/junk.hpp"
#include "checker/machine/locals.hpp"
#include "checker/machine/virtual_time.hpp"

namespace lifeguard::checker {

struct Execution {
  explicit Execution(const CheckedProgram& checked) : program(checked) {}

  CheckedProgram program;
  World world;
  Slots slots{world};
  Usage usage;
  Contention contention{usage};
  Joins joins{usage};
  Timeline timeline;
  Atomics atomics{timeline};
  Threads threads;
  SyncObjects objects{usage, atomics};
  Tracer tracer;
  Conclusion conclusion{tracer};
  Model model{usage, conclusion};
  Symmetry symmetry{{usage, world, slots, threads, model}};
  VirtualTime time{model, tracer};
  Junk junk{conclusion};
  Bounds bounds{world, threads, slots, conclusion};
  Accesses accesses{{usage, contention, symmetry, timeline, world, threads, objects, bounds, model,
                     conclusion, tracer}};
  Heap heap{{threads, slots, objects, bounds, accesses, model, conclusion, tracer}};
  Locals locals{{threads, model, slots, bounds, accesses, conclusion, tracer}};

  // What the present step has read, if it has left memory as it was.
  struct Read {
    Value value = 0;
    Order order = Order::relaxed;
    bool is_load = true;  // It could be made wherever the same value is read at least as strongly.
  };

  Schedule schedule;
  std::optional<Read> last_read;
  int spurious_left = port.rules.spurious;
  std::uint64_t path_hash = 0;  // Of the seeds so far, and of the accesses if wanted.
  // Says where in the user's code a thread is.
  std::function<std::string(const std::vector<Frame>&)> locate;
  // If set, it may change each step that a thread asks for, as an edit of the program would.
  std::function<void(Request&)> amend;

  std::uint32_t step_number() const { return schedule.size(); }

  // With company, the thread is about to learn something of another without synchronising.
  void require_clocks() {
    if (!threads.alone()) model.require(feature::clocks);
  }
};

}  // namespace lifeguard::checker
