#include "checker/machine/log_reader.hpp"

#include <array>
#include <optional>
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

// Most accesses are small, to live memory that is used as it has been before, and cannot race.
void read_entries(Execution& execution, Thread& thread, auto is_routine) {
  const Usage usage = execution.usage;
  const Bounds::Glance bounds = execution.bounds.glance();
  const auto needs_nothing = [&](Span bytes, AccessKind kind) {
    if (bytes.begin % 8 + bytes.size() <= 8) {
      const std::uintptr_t cell = bytes.begin >> 3;
      return bounds.allows(bytes) &&
             is_routine(usage.at(cell), Usage::halves_of(cell, bytes.begin, bytes.end), kind,
                        bytes.begin);
    }
    constexpr std::size_t largest = 128;
    if (bytes.size() > largest) return false;
    for (std::uintptr_t at = bytes.begin, next = 0; at < bytes.end; at = next) {
      next = std::min((at | 7) + 1, bytes.end);
      if (!bounds.allows({at, next}) ||
          !is_routine(usage.at(at >> 3), Usage::halves_of(at >> 3, at, next), kind, at))
        return false;
    }
    return true;
  };
  std::optional<RecentReads> recent;
  if (port.cursor == port.log.end()) recent.emplace();
  for (const LogEntry entry : logged_entries()) {
    const LogKind kind = entry.kind();
    if (kind == LogKind::read    ? needs_nothing(entry.bytes(), AccessKind::read)
        : kind == LogKind::write ? needs_nothing(entry.bytes(), AccessKind::write)
                                 : kind == LogKind::call_out) {
      continue;
    }
    if (recent && recent->repeats(entry)) continue;
    read_entry(execution, thread, kind, entry.bytes(), -1);
    if (!execution.conclusion.is_running()) return;
  }
}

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

void read_log(Execution& execution, Thread& thread) {
  const std::span entries = logged_entries();
  if (entries.empty()) return;
  if (port.rules.fair_clock) {
    for (const LogEntry entry : entries)
      VirtualTime::note_access(thread, entry.kind(), entry.bytes());
  }
  execution.junk.entries += entries.size();
  const auto read_unless = [&](auto is_routine) { read_entries(execution, thread, is_routine); };
  using Entry = Usage::Entry;
  if (execution.threads.alone()) {
    read_unless([](Entry known, Usage::Halves, AccessKind kind, std::uintptr_t) {
      return kind == AccessKind::read || (known & Usage::holds_object) == 0;
    });
  } else if (execution.model.fidelity == Fidelity::complete) {
    read_unless([](Entry, Usage::Halves, AccessKind, std::uintptr_t) { return false; });
  } else if (thread.twin.is_twin || thread.interrupted.epoch != 0) {
    read_unless([&](Entry known, Usage::Halves halves, AccessKind kind, std::uintptr_t address) {
      return Usage::is_routine(known, halves, thread.user_at(address), kind);
    });
  } else {
    read_unless(
        [user = thread.user](Entry known, Usage::Halves halves, AccessKind kind, std::uintptr_t) {
          return Usage::is_routine(known, halves, user, kind);
        });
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
