#include "tests/differential/enumerator.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "tests/differential/rc11.hpp"

namespace lifeguard::conformance {
namespace {

constexpr int first_plain = atomic_count;
constexpr int first_mutex = first_plain + plain_count;

// The values that a location has held, by rank.
std::vector<int> modification_order(const Execution& execution, int location) {
  std::vector<int> values{0};
  for (const Event& event : execution) {
    if (!event.writes || event.location != location) continue;
    values.resize(std::max<std::size_t>(values.size(), event.write_rank + 1));
    values[event.write_rank] = event.value_written;
  }
  return values;
}

Execution with_event(Execution execution, const Event& added) {
  for (Event& event : execution) {
    if (!added.writes || event.location != added.location) continue;
    if (event.reads && event.read_rank >= added.write_rank) ++event.read_rank;
    if (event.writes && event.write_rank >= added.write_rank) ++event.write_rank;
  }
  execution.insert(std::ranges::upper_bound(execution, added.thread, {}, &Event::thread), added);
  return execution;
}

int location_of(const Instruction& instruction) {
  if (instruction.operation == Operation::fence) return nowhere;
  if (instruction.operation < Operation::read) return *instruction.object;
  return *instruction.object +
         (instruction.operation < Operation::lock ? first_plain : first_mutex);
}

// The event of an instruction that reads `found`, or writes just after it. Nothing if it must wait.
std::optional<Event> event_of(const Instruction& instruction, int found) {
  const int value = *instruction.value;
  const int order = *instruction.order;
  const auto reading = [](int order) { return Event{.order = order, .reads = true}; };
  const auto writing = [](int order, int value) {
    return Event{.order = order, .writes = true, .value_written = value};
  };
  const auto updating = [](int order, int value) {
    return Event{.order = order, .reads = true, .writes = true, .value_written = value};
  };
  // clang-format off
  switch (instruction.operation) {
    using enum Operation;
    case load: return reading(order);
    case store: return writing(order, value);
    case add: return updating(order, found + value);
    case count: return updating(__ATOMIC_RELAXED, found + value);
    case swap: return updating(order, value);
    case cas: return found == *instruction.expected ? updating(order, value)
                                                    : reading(*instruction.failure_order);
    case fence: return Event{.order = order};
    case read: return reading(not_atomic);
    case write: return writing(not_atomic, value);
    case increment: return updating(not_atomic, found + 1);
    case lock: return found == 0 ? std::optional(updating(__ATOMIC_ACQUIRE, 1)) : std::nullopt;
    case unlock: return writing(__ATOMIC_RELEASE, 0);
    default: throw std::invalid_argument("an instruction is outside the axiomatic model");
  }
  // clang-format on
}

// Moves to the next access. A loop that would go round again stops there for good: the execution
// that skips this round is enumerated too, and has every behaviour that this one has.
void skip_control(Cursor& cursor) {
  while (cursor.next->operation >= Operation::yield &&
         cursor.next->operation != Operation::end_thread) {
    const Instruction& instruction = *cursor.next;
    if (instruction.operation == Operation::while_equal &&
        last(cursor.values) == *instruction.value) {
      return;
    }
    ++cursor.next;
    cursor.control(instruction);
  }
}

class Enumerator {
 public:
  Behaviours run(const Program& program) {
    std::vector<Cursor> cursors;
    cursors.reserve(program.threads.size());
    for (const Thread& thread : program.threads) cursors.push_back({.next = thread.data()});
    first_twin_ = program.threads.size() - program.twins;
    visit({}, cursors);
    return has_race_ ? racy : outcomes_;
  }

 private:
  void visit(const Execution& execution, std::vector<Cursor> cursors) {
    if (has_race_ || !visited_.insert(execution).second) return;
    const Judgement judgement = judge(execution);
    has_race_ = judgement == Judgement::racy;
    if (judgement != Judgement::consistent) return;

    std::ranges::for_each(cursors, skip_control);
    bool finished = true;
    for (std::size_t thread = 0; thread < cursors.size(); ++thread) {
      const Operation operation = cursors[thread].next->operation;
      finished = finished && operation == Operation::end_thread;
      if (operation < Operation::yield) extend(execution, cursors, static_cast<int>(thread));
    }
    if (finished) record_outcome(execution, cursors);
  }

  void extend(const Execution& execution, const std::vector<Cursor>& cursors, int thread) {
    const Instruction& instruction = *cursors[thread].next;
    const int location = location_of(instruction);
    const std::vector<int> values = modification_order(execution, location);
    for (int rank = 0; rank < std::ssize(values); ++rank) {
      std::optional<Event> event = event_of(instruction, values[rank]);
      if (!event) continue;
      event->thread = thread;
      event->location = location;
      event->read_rank = event->reads ? rank : 0;
      event->write_rank = event->writes ? rank + 1 : 0;

      std::vector<Cursor> after = cursors;
      ++after[thread].next;
      if (event->reads && instruction.operation <= Operation::read &&
          instruction.operation != Operation::count) {
        after[thread].values = append(after[thread].values, values[rank]);
      }
      visit(with_event(execution, *event), after);
    }
  }

  void record_outcome(const Execution& execution, const std::vector<Cursor>& cursors) {
    Values memory = no_values;
    for (int location = 0; location < first_mutex; ++location) {
      memory = append(memory, modification_order(execution, location).back());
    }
    std::vector<Values> values_read(cursors.size());
    std::ranges::transform(cursors, values_read.begin(), &Cursor::values);
    std::sort(values_read.begin() + first_twin_, values_read.end());
    outcomes_.insert(describe_outcome(values_read, memory));
  }

  std::set<Execution> visited_;
  Behaviours outcomes_;
  std::size_t first_twin_ = 0;
  bool has_race_ = false;
};

}  // namespace

Behaviours enumerate_rc11(const Program& program) { return Enumerator().run(program); }

}  // namespace lifeguard::conformance
