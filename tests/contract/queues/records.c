/* A ring of records, which takes each for an int when it finds its slot. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct records {
  pthread_mutex_t mutex;
  char* bytes;
  size_t capacity, item_size, head, count;
};

struct records* records_create(size_t capacity, size_t item_size) {
  struct records* ring = calloc(1, sizeof *ring);
  pthread_mutex_init(&ring->mutex, NULL);
  ring->bytes = calloc(capacity, item_size);
  ring->capacity = capacity;
  ring->item_size = item_size;
  return ring;
}

static char* slot(struct records* ring, size_t position) {
  return ring->bytes + position % ring->capacity * sizeof(int);
}

int records_push(struct records* ring, const void* item) {
  pthread_mutex_lock(&ring->mutex);
  const int fits = ring->count < ring->capacity;
  if (fits) memcpy(slot(ring, ring->head + ring->count++), item, ring->item_size);
  pthread_mutex_unlock(&ring->mutex);
  return fits;
}

int records_pop(struct records* ring, void* item) {
  pthread_mutex_lock(&ring->mutex);
  const int found = ring->count > 0;
  if (found) memcpy(item, slot(ring, ring->head++), ring->item_size);
  ring->count -= found;
  pthread_mutex_unlock(&ring->mutex);
  return found;
}
