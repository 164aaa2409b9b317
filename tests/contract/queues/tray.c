/* A blocking queue with queries and a clear, and with the one fault that FAULT names. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct tray {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  int* slots;
  int room, first, count;
} tray;

static bool has(const char* fault) { return strcmp(getenv("FAULT"), fault) == 0; }

tray* tray_create(int capacity) {
  tray* queue = malloc(sizeof *queue);
  *queue = (tray){.slots = calloc(capacity, sizeof(int)), .room = capacity};
  pthread_mutex_init(&queue->mutex, NULL);
  pthread_cond_init(&queue->changed, NULL);
  return queue;
}

void tray_destroy(tray* queue) {
  free(queue->slots);
  free(queue);
}

/* Not static, though its caller holds the mutex. */
bool tray_is_full(const tray* queue) { return queue->count == queue->room; }

void tray_push(tray* queue, int item) {
  pthread_mutex_lock(&queue->mutex);
  while (tray_is_full(queue)) pthread_cond_wait(&queue->changed, &queue->mutex);
  queue->slots[(queue->first + queue->count++) % queue->room] = item;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
}

int tray_pop(tray* queue) {
  pthread_mutex_lock(&queue->mutex);
  while (queue->count == 0) pthread_cond_wait(&queue->changed, &queue->mutex);
  const int item = queue->slots[queue->first];
  queue->first = (queue->first + 1) % queue->room;
  --queue->count;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  return item;
}

int tray_size(tray* queue) {
  if (has("asks-without-the-lock")) return queue->count;
  pthread_mutex_lock(&queue->mutex);
  const int size = has("full-has-no-size") ? queue->count % queue->room : queue->count;
  pthread_mutex_unlock(&queue->mutex);
  return size;
}

void tray_clear(tray* queue) {
  pthread_mutex_lock(&queue->mutex);
  queue->count = 0;
  if (!has("clear-wakes-nobody")) pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
}
