// The futex system call, on which futures, latches and atomic::wait are built.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <tuple>

#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/locks.hpp"

namespace lifeguard::checker {
namespace {

// As in the kernel, a lock makes comparing the word and joining its queue one action.
long futex_wait(const int* word, unsigned expected, Deadline deadline, std::uintptr_t site) {
  const std::uintptr_t address = probed(word);
  if (deadline.error != 0) return fail_with(deadline.error);
  // The kernel has a full barrier here. std::future keeps all its state in the word, so needs none.
  const bool is_future = image().standard_library.contains(site);
  if (!is_future) {
    ask(step::fence, {.flags = flag::hidden, .order = Order::seq_cst, .site = site});
  }
  step_on_phantom(step::lock, address, site);
  if (ask(step::atomic, {.flags = flag::hidden,
                         .size = sizeof *word,
                         .order = Order::seq_cst,
                         .site = site,
                         .address = address}) != expected) {
    step_on_phantom(step::unlock, address, site);
    return fail_with(EAGAIN);
  }
  const std::uint32_t flags =
      flag::spurious | (deadline.flags & ~flag::attempt) | (is_future ? 0 : flag::keeps_rechecking);
  const int error = wait_unlocked(
      {address | phantom_queue, address | phantom_lock, site, flags, flag::hidden, deadline.time});
  if (error == ECANCELED) end_cancelled_thread();
  return with_errno(error);
}

// Waking does not touch the word, which may be gone already.
long futex_wake(std::uintptr_t address, unsigned count, std::uintptr_t site) {
  step_on_phantom(step::lock, address, site);
  const bool all = count >= limits::threads;
  long woken = 0;
  for (bool more = true; more;) {
    const auto now = static_cast<long>(
        ask(step::notify,
            {.flags = all ? flag::all : 0, .site = site, .address = address | phantom_queue}));
    woken += now;
    more = !all && now != 0 && woken < count;
  }
  step_on_phantom(step::unlock, address, site);
  return woken;
}

// A system call whose function in libc takes the same arguments.
struct WrappedCall {
  long number;
  std::string_view name;
  bool answers_long = false;
};

constexpr WrappedCall wrapped_calls[]{
    {SYS_read, "read", true},     {SYS_write, "write", true},
    {SYS_mmap, "mmap", true},     {SYS_getrandom, "getrandom", true},
    {SYS_munmap, "munmap"},       {SYS_openat, "openat"},
    {SYS_pipe2, "pipe2"},         {SYS_dup3, "dup3"},
    {SYS_eventfd2, "eventfd"},    {SYS_epoll_create1, "epoll_create1"},
    {SYS_epoll_ctl, "epoll_ctl"}, {SYS_clock_gettime, "clock_gettime"},
    {SYS_nanosleep, "nanosleep"}, {SYS_sched_yield, "sched_yield"},
    {SYS_getpid, "getpid"},       {SYS_gettid, "gettid"}};

long call_model(const WrappedCall& call, const std::array<long, 6>& arguments) {
  const Model* model = Model::first;
  while (model->name != call.name) model = model->next;
  const long answer = std::apply(
      reinterpret_cast<long (*)(long, long, long, long, long, long)>(model->function), arguments);
  return call.answers_long ? answer : static_cast<int>(answer);
}

}  // namespace

LIFEGUARD_HOOK long syscall(long number, ...) noexcept {
  std::array<long, 6> arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const std::uintptr_t site = LIFEGUARD_SITE;
  const auto [word, command, value, timeout, unused, bits] = arguments;
  if (!is_checked(site))
    return LIFEGUARD_LIBC(syscall)(number, word, command, value, timeout, unused, bits);
  if (const auto* call = std::ranges::find(wrapped_calls, number, &WrappedCall::number);
      call != std::end(wrapped_calls))
    return call_model(*call, arguments);
  if (number == SYS_close) return close_descriptor(static_cast<int>(word), site);
  if (number == SYS_tgkill)
    return with_errno(signal_thread(static_cast<int>(command) - pretended_process_id,
                                    static_cast<int>(value), site));
  // A kernel may lack these, and programs then do without.
  if (number == SYS_io_uring_setup || number == SYS_membarrier || number == SYS_statx ||
      number == SYS_rseq)
    return fail_with(ENOSYS);

  const int operation = static_cast<int>(command) & FUTEX_CMD_MASK;
  const bool any_bit = static_cast<unsigned>(bits) == FUTEX_BITSET_MATCH_ANY;
  if (number == SYS_futex &&
      (operation == FUTEX_WAIT || (operation == FUTEX_WAIT_BITSET && any_bit))) {
    const clockid_t clock =
        (command & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    const auto* time = pointer_to<const timespec>(timeout);
    const Deadline deadline = time == nullptr           ? Deadline()
                              : operation == FUTEX_WAIT ? deadline_after(*time)
                                                        : deadline_of(clock, *time);
    return futex_wait(pointer_to<int>(word), value, deadline, site);
  }
  if (number == SYS_futex &&
      (operation == FUTEX_WAKE || (operation == FUTEX_WAKE_BITSET && any_bit))) {
    return futex_wake(word, value, site);
  }
  refuse(formatted("the program calls %s %ld, which is not modelled",
                   number == SYS_futex ? "futex operation" : "syscall",
                   number == SYS_futex ? operation : number));
}

}  // namespace lifeguard::checker
