// The futex system call, on which futures, latches and atomic::wait are built.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// As in the kernel, a lock makes comparing the word and joining its queue one action.
long futex_wait(const int* word, unsigned expected, const timespec* timeout, bool relative,
                std::uintptr_t site) {
  const std::uintptr_t address = probed(word);
  // The kernel has a full barrier here. std::future keeps all its state in the word, so needs none.
  if (!image().standard_library.contains(site)) {
    ask({.op = Op::fence, .flags = flag::hidden, .order = Order::seq_cst, .site = site});
  }
  step_on_phantom(Op::lock, address, site);
  if (ask({.op = Op::load,
           .size = sizeof *word,
           .flags = flag::hidden,
           .order = Order::seq_cst,
           .site = site,
           .address = address}) != expected) {
    step_on_phantom(Op::unlock, address, site);
    errno = EAGAIN;
    return -1;
  }
  Wait wait{address | phantom_queue, address | phantom_lock, site, flag::spurious, flag::hidden};
  if (timeout != nullptr) {
    wait.flags |= flag::timed | (relative ? flag::relative : 0);
    wait.deadline = nanoseconds_in(*timeout);
  }
  if (wait_unlocked(wait) == 0) return 0;
  errno = ETIMEDOUT;
  return -1;
}

// Waking does not touch the word, which may be gone already.
long futex_wake(std::uintptr_t address, unsigned count, std::uintptr_t site) {
  step_on_phantom(Op::lock, address, site);
  const bool all = count >= limits::threads;
  long woken = 0;
  for (bool more = true; more;) {
    const auto now = static_cast<long>(ask({.op = Op::notify,
                                            .flags = all ? flag::all : std::uint16_t{0},
                                            .site = site,
                                            .address = address | phantom_queue}));
    woken += now;
    more = !all && now != 0 && woken < count;
  }
  step_on_phantom(Op::unlock, address, site);
  return woken;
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
  if (number == SYS_gettid) return pretended_thread_id();

  const int operation = static_cast<int>(command) & FUTEX_CMD_MASK;
  const bool any_bit = static_cast<unsigned>(bits) == FUTEX_BITSET_MATCH_ANY;
  if (number == SYS_futex &&
      (operation == FUTEX_WAIT || (operation == FUTEX_WAIT_BITSET && any_bit))) {
    return futex_wait(pointer_to<int>(word), value, pointer_to<timespec>(timeout),
                      operation == FUTEX_WAIT, site);
  }
  if (number == SYS_futex &&
      (operation == FUTEX_WAKE || (operation == FUTEX_WAKE_BITSET && any_bit))) {
    return futex_wake(word, value, site);
  }
  static std::array<char, 64> what;
  std::snprintf(what.data(), what.size(), "the program calls %s %ld, which is not modelled",
                number == SYS_futex ? "futex operation" : "syscall",
                number == SYS_futex ? operation : number);
  refuse(what.data());
}

}  // namespace lifeguard::checker
