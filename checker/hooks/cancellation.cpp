#include "checker/hooks/cancellation.hpp"

#include <pthread.h>

#include <cerrno>
#include <utility>

namespace lifeguard::checker {
namespace {

struct Cancellation {
  std::uintptr_t queue = 0;  // Where the thread waits.
  bool requested = false;
  bool disabled = false;
  bool asynchronous = false;
  bool joining = false;
  bool woken_by_request = false;

  bool due() const { return requested && !disabled; }
};

thread_local Cancellation own_cancellation;

// Other threads use this state too, so each look at it is a step.
template <class Action>
auto with_locked(Cancellation& state, std::uintptr_t site, Action action) {
  step_on_phantom(Op::lock, address_of(&state), site);
  const auto result = action(state);
  step_on_phantom(Op::unlock, address_of(&state), site);
  return result;
}

void refuse_if_unmodelled(const Cancellation& state) {
  if (state.due() && state.asynchronous) {
    refuse("pthread_cancel of a thread with PTHREAD_CANCEL_ASYNCHRONOUS, which is not modelled");
  }
  if (state.due() && state.joining) {
    refuse("pthread_cancel of a thread that is inside pthread_join, which is not modelled");
  }
}

bool exchange_setting(bool Cancellation::*setting, bool value, std::uintptr_t site) {
  if (!may_be_cancelled()) return std::exchange(own_cancellation.*setting, value);
  return with_locked(own_cancellation, site, [&](Cancellation& state) {
    const bool old = std::exchange(state.*setting, value);
    refuse_if_unmodelled(state);
    return old;
  });
}

}  // namespace

void end_cancelled_thread() {
  own_cancellation.disabled = true;
  describe(Action::note, "is cancelled");
  pthread_exit(PTHREAD_CANCELED);
}

void cancellation_point(std::uintptr_t site) {
  if (!may_be_cancelled()) return;
  if (with_locked(own_cancellation, site, [](const Cancellation& state) { return state.due(); })) {
    end_cancelled_thread();
  }
}

// A waiter that a notification reaches first goes on as usual, so no notification is lost.
int wait_cancellably(const Wait& wait) {
  if (!may_be_cancelled()) return wait_unlocked(wait);
  const bool queued = with_locked(own_cancellation, wait.site, [&](Cancellation& state) {
    if (state.due()) return false;
    state.queue = wait.queue;
    join_queue(wait);
    return true;
  });
  unlock_to_wait(wait);
  if (!queued) return ECANCELED;
  const int error = park(wait);
  return with_locked(own_cancellation, wait.site, [&](Cancellation& state) {
    state.queue = 0;
    return state.woken_by_request ? ECANCELED : error;
  });
}

void set_joining(bool joining, std::uintptr_t site) {
  if (!may_be_cancelled()) return;
  if (joining) cancellation_point(site);
  exchange_setting(&Cancellation::joining, joining, site);
}

LIFEGUARD_HOOK int __wrap_pthread_cancel(pthread_t thread) {
  const std::uintptr_t site = LIFEGUARD_SITE;
  thread_number(thread, site);
  return with_locked(copy_in(thread, own_cancellation), site, [&](Cancellation& state) {
    state.requested = true;
    refuse_if_unmodelled(state);
    if (!state.due() || state.queue == 0) return 0;
    const Request wake{.op = Op::notify,
                       .flags = flag::all,
                       .site = site,
                       .address = state.queue,
                       .other = thread};
    if (ask(wake) != 0) state.woken_by_request = true;
    return 0;
  });
}

LIFEGUARD_HOOK void __wrap_pthread_testcancel() { cancellation_point(LIFEGUARD_SITE); }

LIFEGUARD_HOOK int __wrap_pthread_setcancelstate(int state, int* old) {
  const bool was_disabled =
      exchange_setting(&Cancellation::disabled, state == PTHREAD_CANCEL_DISABLE, LIFEGUARD_SITE);
  if (old != nullptr) *old = was_disabled ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  return 0;
}

LIFEGUARD_HOOK int __wrap_pthread_setcanceltype(int type, int* old) {
  const bool was_asynchronous = exchange_setting(
      &Cancellation::asynchronous, type == PTHREAD_CANCEL_ASYNCHRONOUS, LIFEGUARD_SITE);
  if (old != nullptr) {
    *old = was_asynchronous ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
  }
  return 0;
}

}  // namespace lifeguard::checker
