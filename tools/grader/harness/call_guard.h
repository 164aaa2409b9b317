/* Turns calls that a submission must not make into failures. The linker's --wrap=NAME sends each
 * call of NAME to __wrap_NAME. A failure stands at that call (lifeguard: show the caller). */
#pragma once
/* It is compiled with the course's own warnings. */
#pragma GCC system_header

#include <lifeguard/checker.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#define FORBIDDEN(name)                                                                            \
  void __wrap_##name(void) {                                                                       \
    lifeguard_fail("forbidden-call", #name "() was called, which this assignment does not allow"); \
    abort();                                                                                       \
  }

#define ENDS_THE_PROGRAM(name)                                                                  \
  void __real_##name(int status);                                                               \
  void __wrap_##name(int status) {                                                              \
    if (IS_TESTS_OWN(status)) __real_##name(status & 0xff);                                     \
    lifeguard_fail("early-exit", #name "() was called, which ends the test before it is over"); \
    abort();                                                                                    \
  }

static __thread int on_main_thread;

/* The outcome lets a search that goes past failures count the executions that had none. */
__attribute__((constructor)) static void start_guarding(void) {
  on_main_thread = 1;
  lifeguard_outcome("ended");
}

void __real_pthread_exit(void* result);

/* A worker may end itself, but the main thread has a test to finish. */
void __wrap_pthread_exit(void* result) {
  if (on_main_thread && !MAY_EXIT) lifeguard_fail("early-exit", "the test's own thread was ended");
  __real_pthread_exit(result);
}

void __wrap_thrd_exit(int result) { __wrap_pthread_exit((void*)(intptr_t)result); }
