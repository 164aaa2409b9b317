#include "checker/hooks/os/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstring>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "checker/hooks/os/unsafe_calls.hpp"
#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

constexpr SignalSet only(int signal) { return SignalSet{1} << (signal - 1); }
constexpr SignalSet unblockable = only(SIGKILL) | only(SIGSTOP);
constexpr SignalSet ignored_by_default =
    only(SIGCHLD) | only(SIGURG) | only(SIGWINCH) | only(SIGCONT);

bool is_signal(int signal) { return signal > 0 && signal < NSIG; }
SignalSet set_of(const sigset_t* signals) { return read_value(&signals->__val[0]); }

void write_set(sigset_t* to, SignalSet signals) { write_value(to, {{signals}}); }

struct Disposition {
  void (*handler)(int, siginfo_t*, void*) = nullptr;
  SignalSet mask = 0;
  int flags = 0;

  bool is(void (*special)(int)) const {
    return address_of(reinterpret_cast<void*>(handler)) ==
           address_of(reinterpret_cast<void*>(special));
  }
};

// One sending of a signal that carries a value, or of a real-time one, of which none is lost.
struct Queued {
  const SignalSet* pending_in;
  int signal;
  std::optional<sigval> value;
};

struct ProcessSignals {
  std::list<Queued> queued;
  std::map<int, Disposition> dispositions;
  SignalSet pending = 0;  // Every thread blocks these.
  SignalSet pending_from_outside = 0;
  SignalSet expected_from_outside = 0;
  bool has_come_from_outside = false;

  Disposition disposition(int signal) const {
    const auto found = dispositions.find(signal);
    return found == dispositions.end() ? Disposition() : found->second;
  }
  bool is_caught(int signal) const {
    return !disposition(signal).is(SIG_DFL) && !disposition(signal).is(SIG_IGN);
  }
  bool is_ignored(int signal) const {
    return disposition(signal).is(SIG_IGN) ||
           (disposition(signal).is(SIG_DFL) && (only(signal) & ignored_by_default) != 0);
  }
};
LIFEGUARD_STATE ProcessSignals* process_signals = nullptr;

ProcessSignals& signals() { return made_on_demand(process_signals); }

// Sending a signal, and installing its handler, happen before the handler runs.
const void* channel_of(int signal) {
  return reinterpret_cast<const char*>(&process_signals) + 4096 * signal;
}

thread_local bool handles_outside_signal = false;

const char* name_of(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? name : "RT";
}

[[noreturn]] void die_of(int signal, bool excused) {
  if (excused) ask(step::exit, {.flags = flag::excused});
  fail_thread(signal == SIGABRT ? FailureKind::abort : FailureKind::crash,
              formatted("the program is killed by SIG%s", name_of(signal)), 0);
}

// Takes the lowest of these from the thread's pending signals, or else from the process's.
int take_signal(SignalSet wanted, bool& from_outside, std::optional<sigval>& value) {
  Interruptions& own = own_interruptions();
  const bool is_own = (own.pending & wanted) != 0 || process_signals == nullptr;
  SignalSet& pending = is_own ? own.pending : process_signals->pending;
  SignalSet& outside = is_own ? own.from_outside : process_signals->pending_from_outside;
  if ((pending & wanted) == 0) return 0;
  const int signal = std::countr_zero(pending & wanted) + 1;
  from_outside = (outside & only(signal)) != 0;
  pending &= ~only(signal);
  outside &= ~only(signal);
  acquire(channel_of(signal));
  std::list<Queued>& queued = signals().queued;
  const auto is_one = [&](const Queued& each) {
    return each.pending_in == &pending && each.signal == signal;
  };
  const auto first = std::ranges::find_if(queued, is_one);
  value = first != queued.end() ? first->value : std::nullopt;
  if (first != queued.end() && std::any_of(queued.erase(first), queued.end(), is_one))
    pending |= only(signal);
  return signal;
}

void add_pending(SignalSet& pending, int signal, std::optional<sigval> value) {
  if (signal >= SIGRTMIN || (value && (pending & only(signal)) == 0))
    signals().queued.push_back({&pending, signal, value});
  pending |= only(signal);
}

siginfo_t info_about(int signal, std::optional<sigval> value) {
  siginfo_t info{};
  info.si_code = value ? SI_QUEUE : SI_USER;
  info.si_value = value.value_or(sigval());
  info.si_signo = signal;
  info.si_pid = pretended_process_id;
  return info;
}

void run_handler(int signal, const Disposition& disposition, bool from_outside,
                 std::optional<sigval> value) {
  Interruptions& own = own_interruptions();
  if ((disposition.flags & SA_RESETHAND) != 0) signals().dispositions.erase(signal);
  const SignalSet before = own.blocked;
  own.blocked |= (disposition.mask | ((disposition.flags & SA_NODEFER) != 0 ? 0 : only(signal))) &
                 ~unblockable;
  const bool was_outside =
      std::exchange(handles_outside_signal, handles_outside_signal || from_outside);
  describe(Action::note, formatted("handles SIG%s", name_of(signal)));
  siginfo_t info = info_about(signal, value);
  log_entry(&info + 1, 1, LogKind::enter_library);
  const bool was_in_handler = std::exchange(is_in_handler, true);
  disposition.handler(signal, &info, nullptr);
  is_in_handler = was_in_handler;
  log_entry(&info + 1, 1, LogKind::unwound);
  release(channel_of(signal));
  handles_outside_signal = was_outside;
  own.blocked = before;
}

// Call right after a step on the surroundings.
void make_pending(Interruptions& thread, int signal, bool from_outside,
                  std::optional<sigval> value) {
  release(channel_of(signal));
  if (signals().is_ignored(signal) && (thread.blocked & only(signal)) == 0) return;
  add_pending(thread.pending, signal, value);
  if (from_outside) thread.from_outside |= only(signal);
}

bool is_preempted(std::uintptr_t thread) {
  return has_feature(feature::priorities) && ask(service::is_preempted, {.other = thread}) != 0;
}

// Any thread that does not block the signal, and can run, may get it. POSIX promises that a sender
// which alone could get it does so at once.
void signal_process(int signal, bool from_outside, std::uintptr_t site,
                    std::optional<sigval> value = {}) {
  const auto list_takers = [signal] {
    std::vector<Interruptions*> takers;
    std::vector<Interruptions*> preempted;
    for (int thread = 0; thread < threads_started(); ++thread) {
      Interruptions& state = interruptions_of(thread);
      if (state.is_live && (only(signal) & (~state.blocked | state.awaited)) != 0)
        (is_preempted(thread) ? preempted : takers).push_back(&state);
    }
    return takers.empty() ? preempted : takers;
  };
  // The choice is a step too, so the list may change on the way.
  for (std::size_t count = 1, choice = 0;; choice = choose(static_cast<int>(count), site)) {
    announce_interruption(site);
    const std::vector<Interruptions*> takers = list_takers();
    if (takers.size() > 1 && std::exchange(count, takers.size()) != takers.size()) continue;
    const bool is_awaited = std::ranges::any_of(
        takers, [&](const Interruptions* each) { return (each->awaited & only(signal)) != 0; });
    if (from_outside && !takers.empty() && !is_awaited && !signals().is_caught(signal)) return;
    describe(Action::note, formatted("sends SIG%s", name_of(signal)));
    if (!takers.empty())
      return make_pending(*takers[choice % takers.size()], signal, from_outside, value);
    release(channel_of(signal));
    add_pending(signals().pending, signal, value);
    if (from_outside) signals().pending_from_outside |= only(signal);
    return;
  }
}

// The signals that a user or a service manager sends. A program that sends signals itself is taken
// to keep the two user-defined ones for that.
bool may_come_from_outside(int signal) {
  constexpr SignalSet from_terminal =
      only(SIGHUP) | only(SIGINT) | only(SIGQUIT) | only(SIGTERM) | only(SIGWINCH);
  if (signal != SIGUSR1 && signal != SIGUSR2) return (only(signal) & from_terminal) != 0;
  return std::ranges::none_of(std::array{"raise", "kill", "pthread_kill", "sigqueue", "tgkill"},
                              [](const char* name) { return image().imports(name); });
}

// Sends its signal once at any moment, and a second time if the program is stuck after that.
void* play_outside_world(void* argument) {
  const auto signal = static_cast<int>(address_of(argument));
  describe(Action::name, formatted("outside (SIG%s)", name_of(signal)));
  const bool is_optional = has_feature(feature::ends_unsignalled);
  const Await wait{"a signal", pointer_to<void>(surroundings), 0};
  await(wait, [&] { return is_optional ? Readiness::spurious : Readiness::timeout; });
  signals().has_come_from_outside = true;
  signal_process(signal, true, 0);
  if (is_optional) return nullptr;
  await({wait.call, &signal, 0, flag::timed | flag::relative, 86'400 * one_second},
        [] { return false; });
  signal_process(signal, true, 0);
  return nullptr;
}

void expect_from_outside(SignalSet wanted, std::uintptr_t site) {
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    if ((wanted & ~signals().expected_from_outside & only(signal)) == 0 ||
        !may_come_from_outside(signal))
      continue;
    signals().expected_from_outside |= only(signal);
    start_daemon(play_outside_world, pointer_to<void>(signal), site);
    require(feature::interruptions);
  }
}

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
  announce_own_change(site);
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

Handled handle_pending_signals() {
  const Interruptions& own = own_interruptions();
  Handled handled = Handled::none;
  bool from_outside = false;
  std::optional<sigval> value;
  while (const int signal = take_signal(~own.blocked & ~own.awaited, from_outside, value)) {
    if (signals().is_ignored(signal)) continue;
    const Disposition disposition = signals().disposition(signal);
    if (disposition.is(SIG_DFL)) die_of(signal, from_outside || signals().has_come_from_outside);
    run_handler(signal, disposition, from_outside, value);
    handled = std::max(
        handled, (disposition.flags & SA_RESTART) != 0 ? Handled::restarts : Handled::interrupts);
  }
  return handled;
}

int signal_thread(int thread, int signal, std::uintptr_t site, std::optional<sigval> value) {
  if (signal != 0 && !is_signal(signal)) return EINVAL;
  if (thread < 0 || thread >= threads_started()) return ESRCH;
  if (signal == 0) return 0;
  if (thread != port.thread) announce_interruption(site);
  describe(Action::note, formatted("sends SIG%s", name_of(signal)));
  if (Interruptions& target = interruptions_of(thread); target.is_live)
    make_pending(target, signal, false, value);
  if (thread == port.thread) handle_pending_signals();
  return 0;
}

void signal_own_process(int signal) { signal_process(signal, false, 0); }

bool is_handling_outside_signal() { return handles_outside_signal; }

void note_program_ends() {
  if (process_signals == nullptr || process_signals->expected_from_outside == 0) return;
  if (!process_signals->has_come_from_outside) require(feature::ends_unsignalled);
}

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
LIFEGUARD_MODEL(int, sigaltstack, ()) { return 0; }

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
  return signal_thread(thread_number(thread, LIFEGUARD_SITE), signal, LIFEGUARD_SITE);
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
      await({call, &handles_outside_signal, site, flag::cancellable | flag::interruptible},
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
