#include "crew.h"

#include <stddef.h>

static void* serve(void* given) {
  crew_t* crew = given;
  pthread_mutex_lock(&crew->mutex);
  while (crew->count > 0 || !crew->closing) {
    if (crew->count == 0) {
      pthread_cond_wait(&crew->changed, &crew->mutex);
      continue;
    }
    chore_fn function = crew->ring[crew->first].function;
    void* argument = crew->ring[crew->first].argument;
    crew->first = (crew->first + 1) % crew->room;
    --crew->count;
    pthread_mutex_unlock(&crew->mutex);
    function(argument);
    pthread_mutex_lock(&crew->mutex);
    if (--crew->unfinished == 0) pthread_cond_broadcast(&crew->changed);
  }
  pthread_mutex_unlock(&crew->mutex);
  return NULL;
}

int crew_init(crew_t* crew, int nthreads, int queue_size) {
  *crew = (crew_t){.size = nthreads, .room = queue_size};
  pthread_mutex_init(&crew->mutex, NULL);
  pthread_cond_init(&crew->changed, NULL);
  for (int i = 0; i < nthreads; ++i) pthread_create(&crew->threads[i], NULL, serve, crew);
  return 1;
}

int crew_add_chore(crew_t* crew, chore_fn function, void* argument) {
  pthread_mutex_lock(&crew->mutex);
  const int has_room = crew->count < crew->room;
  if (has_room) {
    const int last = (crew->first + crew->count++) % crew->room;
    crew->ring[last].function = function;
    crew->ring[last].argument = argument;
    ++crew->unfinished;
    pthread_cond_broadcast(&crew->changed);
  }
  pthread_mutex_unlock(&crew->mutex);
  return has_room;
}

void crew_wait(crew_t* crew) {
  pthread_mutex_lock(&crew->mutex);
  while (crew->unfinished > 0) pthread_cond_wait(&crew->changed, &crew->mutex);
  pthread_mutex_unlock(&crew->mutex);
}

void crew_destroy(crew_t* crew) {
  pthread_mutex_lock(&crew->mutex);
  crew->closing = 1;
  pthread_cond_broadcast(&crew->changed);
  pthread_mutex_unlock(&crew->mutex);
  for (int i = 0; i < crew->size; ++i) pthread_join(crew->threads[i], NULL);
}
