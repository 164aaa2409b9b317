#include "checker/hooks/threads/interruptions.hpp"

#include <utility>

#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

thread_local Interruptions interruptions;
// The machine asks from outside every thread, where thread-local variables cannot be named.
Interruptions* main_interruptions = nullptr;
bool program_cancels = false;

bool cancels_at(const Interruptions& state, const Request& next) {
  return state.is_cancelled() && (state.cancel_at_once || next.has(flag::cancellable));
}

int exchange_setting(bool Interruptions::*setting, int value, int off, int on, int* old,
                     std::uintptr_t site) {
  if (value != off && value != on) return EINVAL;
  // A cancellation may come just before the change, or just after it.
  const bool may_be_cancelled = program_cancels && has_feature(feature::interruptions);
  if (may_be_cancelled) ask(step::pause, {.site = site});
  write_value(old, std::exchange(interruptions.*setting, value == on) ? on : off);
  if (may_be_cancelled && interruptions.cancel_at_once) ask(step::pause, {.site = site});
  if (interruptions.cancel_at_once) end_if_cancelled();
  return 0;
}

}  // namespace

Interruptions& interruptions_of(int thread) { return copy_in(thread, *main_interruptions); }

void announce_interruption(std::uintptr_t site) {
  require(feature::interruptions);
  announce_own_change(site);
}

void announce_own_change(std::uintptr_t site) {
  if (has_feature(feature::interruptions))
    ask(step::touch, {.order = Order::relaxed, .site = site, .address = surroundings});
}

void begin_interruptions(int child) {
  if (child == 0) {
    main_interruptions = &interruptions;
    program_cancels = image().imports("pthread_cancel");
  }
  interruptions_of(child) = {.blocked = interruptions.blocked, .is_live = true};
}

void end_interruptions() {
  announce_own_change(0);
  interruptions.is_live = false;
}

bool is_interruption_due(int thread, const Request& next) {
  const Interruptions& state = interruptions_of(thread);
  return state.is_live &&
         ((state.pending & ~state.blocked & ~state.awaited) != 0 || cancels_at(state, next));
}

Value resume_after_interruption() {
  for (;;) {
    const Request request = port.request;
    const bool was_blocked = port.answer.value != 0;
    const Handled handled = handle_pending_signals();
    ask(service::end_handler);
    // A wait on a queue must take its lock again before it does anything else.
    if (request.is(step::park)) return cancels_at(interruptions, request) ? ECANCELED : EINTR;
    if (cancels_at(interruptions, request)) end_cancelled_thread();
    const bool restarts = handled == Handled::none ||
                          (handled == Handled::restarts && request.has(flag::restartable));
    if (was_blocked && request.has(flag::interruptible) && !restarts) return EINTR;
    enter_machine(*request.handler, request);
    if (!port.answer.interrupted) return port.answer.value;
  }
}

void allow_early_signal(std::uintptr_t site) {
  if (has_feature(feature::interruptions)) ask(step::pause, {.site = site});
}

void disable_cancellation() { interruptions.cancel_disabled = true; }

void end_cancelled_thread() {
  describe(Action::note, "is cancelled");
  acquire(&interruptions);
  pthread_exit(PTHREAD_CANCELED);
}

void end_if_cancelled() {
  if (interruptions.is_cancelled() && port.alone) end_cancelled_thread();
}

void cancellation_point(std::uintptr_t site) {
  block_in_kernel(site);
  end_if_cancelled();
  if (program_cancels && has_feature(feature::interruptions))
    ask(step::pause, {.flags = flag::cancellable, .site = site});
}

bool chooses_cancellation(std::uintptr_t site) {
  if (!program_cancels || !has_feature(feature::interruptions) || interruptions.cancel_disabled)
    return false;
  ask(step::pause, {.site = site});
  return interruptions.is_cancelled() && choose(2, site) != 0;
}

void optional_cancellation_point(std::uintptr_t site) {
  block_in_kernel(site);
  if (chooses_cancellation(site)) end_cancelled_thread();
}

// A handler may run between a call and the look at its errno, and change that.
LIFEGUARD_LOGGED(int*, __errno_location, ()) {
  if (has_feature(feature::interruptions)) ask(step::pause, {.site = LIFEGUARD_SITE});
  return &errno;
}

LIFEGUARD_MODEL(int, pthread_cancel, (pthread_t handle)) {
  const std::uintptr_t site = LIFEGUARD_SITE;
  Interruptions& target = interruptions_of(thread_number(handle, site));
  announce_interruption(site);
  if (!target.is_live) return fail_if_detached(handle, site);
  describe(Action::note, "asks to cancel a thread");
  release(&target);
  target.cancel_requested = true;
  if (&target == &interruptions && target.is_cancelled() && target.cancel_at_once)
    end_cancelled_thread();
  return 0;
}

LIFEGUARD_MODEL(void, pthread_testcancel, ()) { cancellation_point(LIFEGUARD_SITE); }

LIFEGUARD_MODEL(int, pthread_setcancelstate, (int state, int* old)) {
  return exchange_setting(&Interruptions::cancel_disabled, state, PTHREAD_CANCEL_ENABLE,
                          PTHREAD_CANCEL_DISABLE, old, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, pthread_setcanceltype, (int type, int* old)) {
  return exchange_setting(&Interruptions::cancel_at_once, type, PTHREAD_CANCEL_DEFERRED,
                          PTHREAD_CANCEL_ASYNCHRONOUS, old, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
