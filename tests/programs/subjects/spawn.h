// Shorthand for the C subjects.
#pragma once

#include <pthread.h>
#include <stddef.h>

typedef void Body(void);

static inline void* run_body(void* body) {
  ((Body*)body)();
  return NULL;
}

static inline pthread_t spawn(Body* body) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_body, (void*)body);
  return thread;
}

static inline void join(pthread_t thread) { pthread_join(thread, NULL); }

// Runs each on a new thread, and waits for both.
static inline void run_both(Body* first, Body* second) {
  const pthread_t first_thread = spawn(first);
  const pthread_t second_thread = spawn(second);
  join(first_thread);
  join(second_thread);
}
