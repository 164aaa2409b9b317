// The calls that install handlers, and that block, send and wait for signals.
#include <unistd.h>

#include <utility>

#include "checker/hooks/os/process_signals.hpp"
#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/os/time.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

SignalSet set_of(const sigset_t* signals) { return read_value(&signals->__val[0]); }

void write_set(sigset_t* to, SignalSet signals) { write_value(to, {{signals}}); }

// Answers the signal, or -1 with errno set.
int wait_for_signal(SignalSet wanted, siginfo_t* info, Deadline deadline, std::uintptr_t site) {
  if (deadline.error != 0) return fail_with(deadline.error);
  if (deadline.flags == 0) expect_from_outside(wanted, site);
  Interruptions& own = own_interruptions();
  const ProcessSignals& process = signals();
  announce_own_change(site);
  own.awaited = wanted;
  const int error = await({"sigwait()", pointer_to<void>(surroundings), site,
                           deadline.flags | flag::cancellable | flag::interruptible, deadline.time},
                          [&] { return ((own.pending | process.pending) & wanted) != 0; });
  own.awaited = 0;
  if (error != 0) return fail_with(error == EINTR ? EINTR : EAGAIN);
  bool from_outside = false;
  std::optional<sigval> value;
  const int signal = take_signal(wanted, from_outside, value);
  write_value(info, info_about(signal, value));
  return signal;
}

Disposition set_disposition(int signal, const Disposition& wanted, std::uintptr_t site) {
  port.alone ? announce_own_change(site) : announce_interruption(site);
  const Disposition old = std::exchange(signals().dispositions[signal], wanted);
  release(channel_of(signal));
  if (signals().is_caught(signal)) expect_from_outside(only(signal), site);
  return old;
}

void (*install_handler(int signal, void (*handler)(int), int flags, std::uintptr_t site))(int) {
  if (!is_signal(signal) || (only(signal) & unblockable) != 0)
    return fail_with(EINVAL) != 0 ? SIG_ERR : nullptr;
  const Disposition wanted{
      reinterpret_cast<void (*)(int, siginfo_t*, void*)>(reinterpret_cast<void*>(handler)), 0,
      flags};
  return reinterpret_cast<void (*)(int)>(
      reinterpret_cast<void*>(set_disposition(signal, wanted, site).handler));
}

}  // namespace

LIFEGUARD_MODEL(int, sigaction,
                (int signal, const struct sigaction* action, struct sigaction* old)) {
  if (!is_signal(signal) || (action != nullptr && (only(signal) & unblockable) != 0))
    return fail_with(EINVAL);
  const Disposition before =
      action == nullptr ? signals().disposition(signal)
                        : set_disposition(signal,
                                          {read_value(&action->sa_sigaction),
                                           set_of(&action->sa_mask), read_value(&action->sa_flags)},
                                          LIFEGUARD_SITE);
  struct sigaction told {};
  told.sa_sigaction = before.handler;
  told.sa_mask = {{before.mask}};
  told.sa_flags = before.flags;
  write_value(old, told);
  return 0;
}

LIFEGUARD_MODEL(sighandler_t, signal, (int signal, sighandler_t handler)) {
  return install_handler(signal, handler, SA_RESTART, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(sighandler_t, __sysv_signal, (int signal, sighandler_t handler)) {
  return install_handler(signal, handler, SA_RESETHAND | SA_NODEFER, LIFEGUARD_SITE);
}
// Handlers run on the thread's own stack, and a real overflow is a failure whatever they do.
LIFEGUARD_MODEL(int, sigaltstack, (const stack_t* given, stack_t* old)) {
  const stack_t before = signal_stack;
  if (given != nullptr) {
    const bool disables = (read_value(&given->ss_flags) & SS_DISABLE) != 0;
    signal_stack = disables ? no_signal_stack
                            : stack_t{read_value(&given->ss_sp), 0, read_value(&given->ss_size)};
  }
  write_value(old, before);
  return 0;
}

LIFEGUARD_MODEL(int, pthread_sigmask, (int how, const sigset_t* given, sigset_t* old)) {
  if (given != nullptr && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
    return EINVAL;
  const SignalSet named = given == nullptr ? 0 : set_of(given) & ~unblockable;
  if (given != nullptr) announce_own_change(LIFEGUARD_SITE);
  SignalSet& blocked = own_interruptions().blocked;
  write_set(old, blocked);
  if (given != nullptr)
    blocked = how == SIG_BLOCK ? blocked | named : how == SIG_UNBLOCK ? blocked & ~named : named;
  handle_pending_signals();
  return 0;
}
LIFEGUARD_MODEL(int, sigprocmask, (int how, const sigset_t* given, sigset_t* old)) {
  return with_errno(model_pthread_sigmask(how, given, old));
}

LIFEGUARD_MODEL(int, sigpending, (sigset_t * pending)) {
  announce_own_change(LIFEGUARD_SITE);
  write_set(pending, own_interruptions().pending | signals().pending);
  return 0;
}

LIFEGUARD_MODEL(int, raise, (int signal)) {
  return with_errno(signal_thread(port.thread, signal, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, pthread_kill, (pthread_t thread, int signal)) {
  const int target = thread_number(thread, LIFEGUARD_SITE);
  const int error = signal_thread(target, signal, LIFEGUARD_SITE);
  return error != 0 || interruptions_of(target).is_live ? error
                                                        : fail_if_detached(thread, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pthread_sigqueue, (pthread_t thread, int signal, sigval value)) {
  return signal_thread(thread_number(thread, LIFEGUARD_SITE), signal, LIFEGUARD_SITE, value);
}

static int send_to_process(pid_t process, int signal, std::optional<sigval> value,
                           std::uintptr_t site) {
  if (process != pretended_process_id && process != 0)
    refuse("the program calls kill on another process, which is not modelled");
  if (signal != 0 && !is_signal(signal)) return fail_with(EINVAL);
  if (signal != 0) signal_process(signal, false, site, value);
  handle_pending_signals();
  return 0;
}
LIFEGUARD_MODEL(int, kill, (pid_t process, int signal)) {
  return send_to_process(process, signal, {}, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sigqueue, (pid_t process, int signal, sigval value)) {
  return send_to_process(process, signal, value, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, sigwait, (const sigset_t* wanted, int* taken)) {
  int signal = 0;
  while ((signal = wait_for_signal(set_of(wanted), nullptr, {}, LIFEGUARD_SITE)) < 0) continue;
  write_value(taken, signal);
  return 0;
}
LIFEGUARD_MODEL(int, sigwaitinfo, (const sigset_t* wanted, siginfo_t* info)) {
  return wait_for_signal(set_of(wanted), info, {}, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sigtimedwait,
                (const sigset_t* wanted, siginfo_t* info, const timespec* length)) {
  return wait_for_signal(set_of(wanted), info,
                         length == nullptr ? Deadline() : deadline_after(read_value(length)),
                         LIFEGUARD_SITE);
}

static int wait_for_handler(const char* call, std::uintptr_t site) {
  return fail_with(
      await({call, &own_interruptions(), site, flag::cancellable | flag::interruptible},
            [] { return false; }));
}
LIFEGUARD_MODEL(int, pause, ()) {
  allow_early_signal(LIFEGUARD_SITE);
  return wait_for_handler("pause()", LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sigsuspend, (const sigset_t* mask)) {
  announce_own_change(LIFEGUARD_SITE);
  const SignalSet before = std::exchange(own_interruptions().blocked, set_of(mask) & ~unblockable);
  if (handle_pending_signals() == Handled::none) wait_for_handler("sigsuspend()", LIFEGUARD_SITE);
  own_interruptions().blocked = before;
  return fail_with(EINTR);
}

}  // namespace lifeguard::checker
