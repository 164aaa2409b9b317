/* A correct C pool. The caller provides its memory, and 1 means success. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

typedef void (*chore_fn)(void*);

typedef struct {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  pthread_t threads[8];
  struct {
    chore_fn function;
    void* argument;
  } ring[8];
  int size, room, first, count, unfinished;
  atomic_int closing;
} crew_t;

int crew_init(crew_t* crew, int, int);
int crew_add_chore(crew_t* crew, chore_fn function, void* argument);
void crew_wait(crew_t* crew);
void crew_destroy(crew_t* crew);
