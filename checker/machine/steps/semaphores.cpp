// Semaphores. The count lives in the program's memory, where it is hashed and rolled back.
#include <cerrno>

#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

int& count_of(const Thread& thread) { return *pointer_to<int>(thread.request.address); }

constexpr class Post final : public SimpleStep {
 public:
  constexpr Post() : SimpleStep({.name = "post"}) {}

  // Posts commute with each other, as reads do.
  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return uses(thread.request.address, reading, writing);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    if (count_of(thread) == INT32_MAX) return EOVERFLOW;
    execution.objects.of(thread).take_from(thread);
    const int event = execution.tracer.show(thread, Action::sem_post, ++count_of(thread));
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    return 0;
  }
} post_step;

constexpr class Take final : public OneWayStep {
 public:
  constexpr Take() : OneWayStep({.name = "take", .when_stuck = Action::sem_wait}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return {thread.request.address, writing, any_use, Blocking::maybe, Ways::one};
  }

  // The waiter of a semaphore that has been freed goes on, to fail.
  Readiness readiness(const Execution& execution, const Thread& thread) const override {
    const Span count{thread.request.address, thread.request.address + sizeof(int)};
    const bool is_gone = layout::in_heap(count.begin) && !execution.bounds.glance().allows(count);
    return count_of(thread) > 0 || is_gone ? Readiness::ready : readiness_to_give_up(thread);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    const int error = count_of(thread) > 0 ? 0 : give_up(execution, thread, EAGAIN);
    if (error == 0) execution.objects.of(thread).hand_to(thread);
    const int event = error == 0
                          ? execution.tracer.show(thread, Action::sem_wait, --count_of(thread))
                          : execution.tracer.show(thread, Action::sem_wait_failed);
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    return error;
  }
} take_step;

}  // namespace

const Handler& step::sem_post = post_step;
const Handler& step::sem_wait = take_step;

}  // namespace lifeguard::checker
