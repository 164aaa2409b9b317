// Defects for the pools in pools/. Each replaces one piece of text.
#pragma once

#include <string>
#include <vector>

namespace lifeguard::testing {

struct Defect {
  std::string pool;
  std::string name;
  std::string correct;
  std::string faulty;
};

inline const std::vector<Defect> planted_defects{
    {"ring_pool.c", "submit does not signal", "  pthread_cond_signal(&self->has_job);\n", ""},
    {"ring_pool.c", "submit signals the wrong queue", "pthread_cond_signal(&self->has_job);",
     "pthread_cond_signal(&self->has_room);"},
    {"ring_pool.c", "submit signals only for the first job",
     "  pthread_cond_signal(&self->has_job);",
     "  if (self->queued == 1) pthread_cond_signal(&self->has_job);"},
    {"ring_pool.c", "destroy wakes one", "pthread_cond_broadcast(&self->has_job);",
     "pthread_cond_signal(&self->has_job);"},
    {"ring_pool.c", "destroy wakes nobody", "  pthread_cond_broadcast(&self->has_job);\n", ""},
    {"ring_pool.c", "destroy does not close", "  self->closing = 1;\n", ""},
    {"ring_pool.c", "destroy takes no lock",
     "  pthread_mutex_lock(&self->mutex);\n"
     "  self->closing = 1;\n"
     "  pthread_cond_broadcast(&self->has_job);\n"
     "  pthread_mutex_unlock(&self->mutex);\n",
     "  self->closing = 1;\n"
     "  pthread_cond_broadcast(&self->has_job);\n"},
    {"ring_pool.c", "destroy joins under the lock",
     "  pthread_mutex_unlock(&self->mutex);\n"
     "  for (int i = 0; i < self->size; i++) pthread_join(self->workers[i], NULL);\n",
     "  for (int i = 0; i < self->size; i++) pthread_join(self->workers[i], NULL);\n"
     "  pthread_mutex_unlock(&self->mutex);\n"},
    {"ring_pool.c", "destroy joins too few", "int i = 0; i < self->size; i++) pthread_join",
     "int i = 1; i < self->size; i++) pthread_join"},
    {"ring_pool.c", "a worker ignores closing", "self->queued == 0 && !self->closing",
     "self->queued == 0"},
    {"ring_pool.c", "a worker waits once", "while (self->queued == 0 &&",
     "if (self->queued == 0 &&"},
    {"ring_pool.c", "a worker leaves jobs behind", "if (self->queued == 0) {",
     "if (self->closing) {"},
    {"ring_pool.c", "a worker leaves with the lock",
     "      pthread_mutex_unlock(&self->mutex);\n"
     "      return NULL;",
     "      return NULL;"},
    {"ring_pool.c", "a worker stays busy", "    self->busy--;\n", ""},
    {"ring_pool.c", "a worker makes room silently", "    pthread_cond_signal(&self->has_room);\n",
     ""},
    {"ring_pool.c", "a worker reports idleness at the wrong count", "if (self->busy == 0 &&",
     "if (self->busy == 1 &&"},
    {"ring_pool.c", "a worker never reports idleness",
     "    if (self->busy == 0 && self->queued == 0) {\n"
     "      pthread_cond_broadcast(&self->is_idle);\n"
     "    }\n",
     ""},
    {"ring_pool.c", "a worker is busy too late",
     "    self->busy++;\n"
     "    pthread_cond_signal(&self->has_room);\n"
     "    pthread_mutex_unlock(&self->mutex);\n",
     "    pthread_cond_signal(&self->has_room);\n"
     "    pthread_mutex_unlock(&self->mutex);\n"
     "    self->busy++;\n"},
    {"ring_pool.c", "the head stays", "  self->head = (self->head + 1) % capacity;\n", ""},
    {"ring_pool.c", "the tail does not wrap", "self->tail = (self->tail + 1) % capacity;",
     "self->tail = self->tail + 1;"},
    {"ring_pool.c", "the ring overfills", "self->queued == capacity", "self->queued > capacity"},
    {"ring_pool.c", "wait ignores running jobs", "self->queued > 0 || self->busy > 0",
     "self->queued > 0"},
    {"ring_pool.c", "wait ignores queued jobs", "self->queued > 0 || self->busy > 0",
     "self->queued > 0 && self->busy > 0"},
    {"ring_pool.c", "wait waits once", "while (self->queued > 0", "if (self->queued > 0"},
    {"list_pool.c", "finish does not release", "1, memory_order_release",
     "1, memory_order_relaxed"},
    {"list_pool.c", "wait does not acquire", "memory_order_acquire", "memory_order_relaxed"},
    {"list_pool.c", "finish takes no lock",
     "    pthread_mutex_lock(&self->wait_lock);\n"
     "    pthread_cond_broadcast(&self->drained);\n"
     "    pthread_mutex_unlock(&self->wait_lock);\n",
     "    pthread_cond_broadcast(&self->drained);\n"},
    {"list_pool.c", "finish takes the wrong count", "memory_order_release) == 1",
     "memory_order_release) == 0"},
    {"list_pool.c", "finish comes first",
     "    task->run(task->argument);\n"
     "    free(task);\n"
     "    finish(self);\n",
     "    finish(self);\n"
     "    task->run(task->argument);\n"
     "    free(task);\n"},
    {"list_pool.c", "a task is freed first",
     "    task->run(task->argument);\n"
     "    free(task);\n",
     "    free(task);\n"
     "    task->run(task->argument);\n"},
    {"list_pool.c", "finish is not called", "    finish(self);\n", ""},
    {"list_pool.c", "last dangles", "    if (self->first == NULL) self->last = NULL;\n", ""},
    {"list_pool.c", "last is not moved", "  self->last = task;\n", ""},
    {"list_pool.c", "submit does not post",
     "  pthread_mutex_unlock(&self->list_lock);\n"
     "  sem_post(&self->tickets);\n",
     "  pthread_mutex_unlock(&self->list_lock);\n"},
    {"list_pool.c", "submit posts first",
     "  atomic_fetch_add_explicit(&self->open, 1, memory_order_relaxed);\n"
     "  pthread_mutex_lock(&self->list_lock);\n"
     "  if (self->last != NULL) {\n"
     "    self->last->next = task;\n"
     "  } else {\n"
     "    self->first = task;\n"
     "  }\n"
     "  self->last = task;\n"
     "  pthread_mutex_unlock(&self->list_lock);\n"
     "  sem_post(&self->tickets);\n",
     "  sem_post(&self->tickets);\n"
     "  atomic_fetch_add_explicit(&self->open, 1, memory_order_relaxed);\n"
     "  pthread_mutex_lock(&self->list_lock);\n"
     "  if (self->last != NULL) {\n"
     "    self->last->next = task;\n"
     "  } else {\n"
     "    self->first = task;\n"
     "  }\n"
     "  self->last = task;\n"
     "  pthread_mutex_unlock(&self->list_lock);\n"},
    {"list_pool.c", "destroy posts once", "for (int i = 0; i < self->size; i++) sem_post",
     "sem_post"},
    {"list_pool.c", "destroy does not join",
     "  for (int i = 0; i < self->size; i++) pthread_join(self->workers[i], NULL);\n", ""},
};

// Each of these needs a combination of calls, and has a clue of its own.
inline const std::vector<Defect> defects_of_calls{
    {"pausing_pool.c", "a refusal keeps its count",
     "  if (self->queued == capacity || self->closing) return false;\n  self->open++;\n",
     "  self->open++;\n  if (self->queued == capacity || self->closing) return false;\n"},
    {"pausing_pool.c", "a resize ends a pause", "  self->wanted = threads;\n",
     "  self->wanted = threads;\n  self->paused = false;\n"},
    {"pausing_pool.c", "a spare node keeps its link", "    job->next = NULL;\n", ""},
    {"pausing_pool.c", "one waiter signs off for all", "self->waiters--;", "self->waiters = 0;"},
    {"pausing_pool.c", "a retiring worker takes the wake-up along",
     "  self->live--;\n  pthread_cond_signal(&self->has_job);\n", "  self->live--;\n"},
};

}  // namespace lifeguard::testing
