// Ways to wait, to reach another thread or process, or to change what cannot be rolled back,
// that the checker does not model.
#include <csignal>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

#define LIFEGUARD_REFUSED(name)                                   \
  LIFEGUARD_HOOK void __wrap_##name() {                           \
    refuse("the program calls " #name ", which is not modelled"); \
  }

LIFEGUARD_REFUSED(fork)
LIFEGUARD_REFUSED(vfork)
LIFEGUARD_REFUSED(clone)
LIFEGUARD_REFUSED(system)
LIFEGUARD_REFUSED(popen)
LIFEGUARD_REFUSED(posix_spawn)
LIFEGUARD_REFUSED(posix_spawnp)
LIFEGUARD_REFUSED(execv)
LIFEGUARD_REFUSED(execve)
LIFEGUARD_REFUSED(execvp)
LIFEGUARD_REFUSED(execl)
LIFEGUARD_REFUSED(execlp)
LIFEGUARD_REFUSED(raise)
LIFEGUARD_REFUSED(kill)
LIFEGUARD_REFUSED(pthread_kill)
LIFEGUARD_REFUSED(pthread_sigqueue)
LIFEGUARD_REFUSED(sigqueue)
LIFEGUARD_REFUSED(sigwait)
LIFEGUARD_REFUSED(sigwaitinfo)
LIFEGUARD_REFUSED(sigtimedwait)
LIFEGUARD_REFUSED(sigsuspend)
LIFEGUARD_REFUSED(signalfd)
LIFEGUARD_REFUSED(pause)
LIFEGUARD_REFUSED(alarm)
LIFEGUARD_REFUSED(setitimer)
LIFEGUARD_REFUSED(timer_create)
LIFEGUARD_REFUSED(timerfd_create)
LIFEGUARD_REFUSED(epoll_create)
LIFEGUARD_REFUSED(epoll_create1)
LIFEGUARD_REFUSED(epoll_wait)
LIFEGUARD_REFUSED(epoll_pwait)
LIFEGUARD_REFUSED(ppoll)
LIFEGUARD_REFUSED(pselect)
LIFEGUARD_REFUSED(eventfd)
LIFEGUARD_REFUSED(pipe)
LIFEGUARD_REFUSED(pipe2)
LIFEGUARD_REFUSED(socket)
LIFEGUARD_REFUSED(socketpair)
LIFEGUARD_REFUSED(sem_open)
LIFEGUARD_REFUSED(mq_open)
LIFEGUARD_REFUSED(msgget)
LIFEGUARD_REFUSED(semget)
LIFEGUARD_REFUSED(shm_open)
LIFEGUARD_REFUSED(shmget)
LIFEGUARD_REFUSED(flock)
LIFEGUARD_REFUSED(pthread_tryjoin_np)
LIFEGUARD_REFUSED(pthread_timedjoin_np)
LIFEGUARD_REFUSED(pthread_clockjoin_np)
LIFEGUARD_REFUSED(dlopen)
LIFEGUARD_REFUSED(openat)
LIFEGUARD_REFUSED(dup)
LIFEGUARD_REFUSED(dup2)
LIFEGUARD_REFUSED(freopen)
LIFEGUARD_REFUSED(fmemopen)
LIFEGUARD_REFUSED(open_memstream)
LIFEGUARD_REFUSED(tmpfile)
LIFEGUARD_REFUSED(mkstemp)
LIFEGUARD_REFUSED(mkdtemp)
LIFEGUARD_REFUSED(ftruncate)
LIFEGUARD_REFUSED(makecontext)
LIFEGUARD_REFUSED(fesetround)
LIFEGUARD_REFUSED(feenableexcept)
LIFEGUARD_REFUSED(GOMP_parallel)

// std::filesystem calls these from inside libstdc++.
#define LIFEGUARD_REFUSED_EVERYWHERE(name)                                                        \
  LIFEGUARD_HOOK long refuse_##name(long first, long second, long third) asm(#name);              \
  long refuse_##name(long first, long second, long third) {                                       \
    if (is_checked(LIFEGUARD_SITE)) refuse("the program calls " #name ", which is not modelled"); \
    return LIFEGUARD_NEXT(long(long, long, long), #name)(first, second, third);                   \
  }

LIFEGUARD_REFUSED_EVERYWHERE(opendir)
LIFEGUARD_REFUSED_EVERYWHERE(fdopendir)
LIFEGUARD_REFUSED_EVERYWHERE(mkdir)
LIFEGUARD_REFUSED_EVERYWHERE(rmdir)
LIFEGUARD_REFUSED_EVERYWHERE(chdir)
LIFEGUARD_REFUSED_EVERYWHERE(rename)
LIFEGUARD_REFUSED_EVERYWHERE(truncate)

// No signal ever arrives, so handlers and masks change nothing; the real ones would disable ours.
LIFEGUARD_HOOK long __wrap_signal() { return 0; }
LIFEGUARD_HOOK [[gnu::alias("__wrap_signal")]] decltype(__wrap_signal) __wrap___sysv_signal,
    __wrap_sigaltstack;

LIFEGUARD_HOOK int __wrap_sigaction(int /*signal*/, const void* /*action*/, struct sigaction* old) {
  if (old != nullptr) *old = {};
  return 0;
}

LIFEGUARD_HOOK int __wrap_sigprocmask(int /*how*/, const void* /*mask*/, sigset_t* old) {
  return old == nullptr ? 0 : sigemptyset(old);
}
LIFEGUARD_HOOK
[[gnu::alias("__wrap_sigprocmask")]] decltype(__wrap_sigprocmask) __wrap_pthread_sigmask;

}  // namespace lifeguard::checker
