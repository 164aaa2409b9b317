#include "checker/machine/log_reader.hpp"

#include <array>
#include <utility>

namespace lifeguard::checker {
namespace {

// A loop reads the same shared variables in every round. Within one log, a second read can show
// nothing that the first did not, unless a local has begun or ended in between.
class RecentReads {
 public:
  bool repeats(LogEntry entry) {
    if (entry.kind() > LogKind::write) reads_ = {};
    return entry.kind() == LogKind::read &&
           std::exchange(reads_[entry.bytes().begin / 8 % reads_.size()], entry) == entry;
  }

 private:
  std::array<LogEntry, 16> reads_{};
};

}  // namespace

void read_entry(Execution& execution, Thread& thread, LogKind kind, Span bytes, int event) {
  switch (kind) {
    case LogKind::read:
      return execution.accesses.access(thread, bytes, AccessKind::read, event);
    case LogKind::write:
      return execution.accesses.access(thread, bytes, AccessKind::write, event);
    case LogKind::end_local:
      return execution.locals.end(thread, bytes, event);
    case LogKind::begin_local:
      return execution.locals.begin(thread, bytes);
    case LogKind::enter_library:
      thread.library_top = std::max(thread.library_top, bytes.begin);
      return;
    case LogKind::unwound:
      return execution.locals.unwind(thread, bytes.begin);
    case LogKind::compare:
      return execution.heap.note_comparison(bytes.begin);
    case LogKind::call_out:
    case LogKind::read_number:
      return;
    case LogKind::begin_iterator:
      return address_map::set_tag(bytes.begin, static_cast<int>(bytes.size()));
    case LogKind::as_number:
      return execution.symmetry.note_number(bytes.begin, execution.step_number());
  }
}

// Most accesses are within one cell, used as it has been before, that cannot race.
void read_log(Execution& execution, Thread& thread) {
  const Usage usage = execution.usage;
  const Bounds& bounds = execution.bounds;
  const bool alone = execution.threads.alone();
  const bool sees_all = execution.model.fidelity == Fidelity::complete;
  if (port.rules.fair_clock) {
    for (const LogEntry entry : logged_entries())
      VirtualTime::note_access(thread, entry.kind(), entry.bytes());
  }
  execution.junk.entries += logged_entries().size();
  const bool is_twin = thread.twin.is_twin;
  const Usage::User own_user = thread.user;
  const bool is_in_long_loop = port.cursor == port.log.end();
  RecentReads recent;
  for (const LogEntry entry : logged_entries()) {
    const Span bytes = entry.bytes();
    if (entry.kind() <= LogKind::write && bytes.begin % 8 + bytes.size() <= 8 &&
        bounds.allows_at_once(bytes)) {
      const std::uintptr_t cell = bytes.begin >> 3;
      const AccessKind kind = entry.kind() == LogKind::write ? AccessKind::write : AccessKind::read;
      const Usage::Entry known = usage.at(cell);
      if (alone ? kind == AccessKind::read || (known & Usage::holds_object) == 0
                : !sees_all &&
                      Usage::is_routine(known, Usage::halves_of(cell, bytes.begin, bytes.end),
                                        is_twin ? thread.user_at(bytes.begin) : own_user, kind)) {
        continue;
      }
    }
    if (is_in_long_loop && recent.repeats(entry)) continue;
    read_entry(execution, thread, entry.kind(), bytes, -1);
    if (!execution.conclusion.is_running()) return;
  }
}

bool IdleLoopDetector::repeats(const Thread& thread, Span stack) {
  const std::uintptr_t depth = address_of(thread.stack_pointer);
  const auto writes = [](LogEntry entry) { return entry.kind() == LogKind::write; };
  if (!stack.contains(depth) || std::ranges::any_of(port.log, writes)) {
    reset();
    return false;
  }
  constexpr std::size_t frames = 2048;
  constexpr std::size_t remembered = 64;
  constexpr int enough = 4;
  const std::uint64_t hash = XXH3_64bits(thread.stack_pointer, std::min(frames, stack.end - depth));
  if (stacks_.size() == remembered) reset();
  stacks_.push_back(hash);
  return std::ranges::count(stacks_, hash) == enough;
}

}  // namespace lifeguard::checker
