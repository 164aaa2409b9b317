#include "checker/hooks/os/signals.hpp"

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <utility>
#include <vector>

#include "checker/hooks/os/process_signals.hpp"
#include "checker/hooks/os/unsafe_calls.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

thread_local bool handles_outside_signal = false;

[[noreturn]] void die_of(int signal, bool excused) {
  if (excused) ask(step::exit, {.flags = flag::excused});
  fail_thread(signal == SIGABRT ? FailureKind::abort : FailureKind::crash,
              formatted("the program is killed by SIG%s", signal_name(signal)), 0);
}

void add_pending(SignalSet& pending, int signal, std::optional<sigval> value) {
  if (signal >= SIGRTMIN || (value && (pending & only(signal)) == 0))
    signals().queued.push_back({&pending, signal, value});
  pending |= only(signal);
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
  describe(Action::note, formatted("handles SIG%s", signal_name(signal)));
  if ((disposition.flags & SA_ONSTACK) != 0 && signal_stack.ss_size != 0)
    log_read(static_cast<char*>(signal_stack.ss_sp) + signal_stack.ss_size - 1, 1);
  siginfo_t info = info_about(signal, value);
  log_entry(&info + 1, 1, LogKind::enter_library);
  const bool was_in_handler = std::exchange(is_in_handler, true);
  disposition.handler(signal, &info, nullptr);
  is_in_handler = was_in_handler;
  log_entry(&info + 1, 1, LogKind::unwound);
  ask(service::end_handler);
  handles_outside_signal = was_outside;
  own.blocked = before;
}

// Call right after a step on the surroundings.
void make_pending(Interruptions& thread, int signal, bool from_outside,
                  std::optional<sigval> value) {
  release(&thread.pending);
  if (signals().is_ignored(signal) && (thread.blocked & only(signal)) == 0) return;
  add_pending(thread.pending, signal, value);
  if (from_outside) thread.from_outside |= only(signal);
}

bool is_preempted(std::uintptr_t thread) {
  return has_feature(feature::priorities) && ask(service::is_preempted, {.other = thread}) != 0;
}

}  // namespace

LIFEGUARD_STATE ProcessSignals* process_signals = nullptr;

ProcessSignals& signals() { return made_on_demand(process_signals); }

const void* channel_of(int signal) {
  return reinterpret_cast<const char*>(&process_signals) + 4096 * signal;
}

const char* signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? name : "RT";
}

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
  acquire(&pending);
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

siginfo_t info_about(int signal, std::optional<sigval> value) {
  siginfo_t info{};
  info.si_code = value ? SI_QUEUE : SI_USER;
  info.si_value = value.value_or(sigval());
  info.si_signo = signal;
  info.si_pid = pretended_process_id;
  return info;
}

void signal_process(int signal, bool from_outside, std::uintptr_t site,
                    std::optional<sigval> value) {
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
    describe(Action::note, formatted("sends SIG%s", signal_name(signal)));
    if (!takers.empty())
      return make_pending(*takers[choice % takers.size()], signal, from_outside, value);
    release(&signals().pending);
    add_pending(signals().pending, signal, value);
    if (from_outside) signals().pending_from_outside |= only(signal);
    return;
  }
}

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
  thread == port.thread ? announce_own_change(site) : announce_interruption(site);
  describe(Action::note, formatted("sends SIG%s", signal_name(signal)));
  if (Interruptions& target = interruptions_of(thread); target.is_live)
    make_pending(target, signal, false, value);
  if (thread == port.thread) handle_pending_signals();
  return 0;
}

void signal_own_process(int signal) { signal_process(signal, false, 0); }

// libc saves the real mask at the start of this room, and leaves the rest.
static SignalSet& mask_in(__jmp_buf_tag* place) { return std::end(place->__saved_mask.__val)[-1]; }

// The pass calls it before sigsetjmp().
LIFEGUARD_HOOK void __lifeguard_saves_mask(__jmp_buf_tag* place, int saves) {
  if (saves != 0) mask_in(place) = own_interruptions().blocked;
}

LIFEGUARD_LOGGED(void, siglongjmp, (__jmp_buf_tag * place, int value)) {
  // libc scrambles the stack pointers that it saves, but all in the same way.
  std::jmp_buf here;
  _setjmp(here);
  log_read(place, sizeof place->__jmpbuf);
  use_data(&place->__mask_was_saved, sizeof(int), sizeof(int));
  if ((arch::scrambled_stack_pointer(*place) ^ arch::scrambled_stack_pointer(*here)) >=
      layout::slot_bytes) {
    fail_thread(FailureKind::misuse, "longjmp goes to a place that this thread has not saved",
                LIFEGUARD_SITE);
  }
  if (is_in_handler) ask(service::end_handler);
  is_in_handler = handles_outside_signal = false;
  if (place->__mask_was_saved != 0) {
    announce_own_change(LIFEGUARD_SITE);
    own_interruptions().blocked = mask_in(place);
  }
  siglongjmp(place, value);
}
LIFEGUARD_ALIAS(longjmp, siglongjmp);
LIFEGUARD_ALIAS(_longjmp, siglongjmp);

bool is_handling_outside_signal() { return handles_outside_signal; }

}  // namespace lifeguard::checker
