// One task of a TaskGroup.
//
// A worker that waits for a running member may run only tasks that this member cannot end without:
// see nesting.hpp. The pool knows of one kind. A group that is a local variable of the member waits
// for its tasks before the member returns. So a recursion of groups keeps waiting workers at work.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include "lifeguard/pool/detail/admission.hpp"
#include "lifeguard/pool/detail/job.hpp"
#include "lifeguard/pool/detail/processor.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

struct GroupState;
struct Member;

// Marks the time for which a member is on this thread's stack.
class Running {
 public:
  // The member's frames lie below `top`.
  Running(const Member& member, std::uintptr_t top)
      : member_(member), top_(top), outer_(std::exchange(innermost, this)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { innermost = outer_; }

  static const Running* here() { return innermost; }
  static bool innermost_belongs_to(const GroupState& group);

  // The mark of the member that is running here, if the object is certainly in one of its frames.
  [[gnu::noinline]] static const Running* around(const void* object) {
    const std::uintptr_t top = innermost != nullptr ? innermost->top_ : 0;
    const auto address = reinterpret_cast<std::uintptr_t>(object);
    const std::uintptr_t bottom = stack_position();
    return bottom < address && address < top && top - bottom <= tuning.safe_stack ? innermost
                                                                                  : nullptr;
  }

  // Whether the condition holds for the member of this mark, or for one beneath it on the stack.
  template <typename Condition>
  static bool any_from(const Running* mark, Condition holds) {
    while (mark != nullptr && !holds(mark->member_)) mark = mark->outer_;
    return mark != nullptr;
  }

 private:
  static inline thread_local const Running* innermost = nullptr;

  const Member& member_;
  const std::uintptr_t top_;
  const Running* const outer_;
};

// What members read of their group. They write none of it.
struct GroupState {
  Scheduler& pool;
  const Running* const owner;  // The member that has the group as a local variable, if known.
  std::atomic<bool> cancelled{false};
};

struct Member : JobResult<void> {
  Member(Where where, const GroupState& own_group) : JobResult(where), group(own_group) {}

  template <typename Callable>
  void keep_result_of(Callable& callable) {
    if (group.cancelled) return group.pool.count_skipped(Reason::cancelled);
    const Running running(*this, stack_position());
    static_cast<void>(std::invoke(std::move(callable)));
  }

  // While this one waits in a lane, its group exists, and so do the frames beneath that.
  [[nodiscard]] bool holds_up(const Job& other) const noexcept override {
    return Running::any_from(group.owner, [&](const Member& member) { return &member == &other; });
  }

  const GroupState& group;

  // Guarded by the lock of its Members.
  Member* next = nullptr;
  std::uint64_t number = 0;  // In order of posting.
  unsigned holders = 1;      // The group, and each thread that waits for it.
};

inline bool Running::innermost_belongs_to(const GroupState& group) {
  return innermost != nullptr && &innermost->member_.group == &group;
}

}  // namespace lifeguard::detail
