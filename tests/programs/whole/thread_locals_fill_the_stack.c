// expect: stack-overflow
#include <pthread.h>
#include <string.h>

static _Thread_local char cache[48 * 1024];

static void* work(void* unused) {
  char scratch[32 * 1024];
  memset(scratch, 1, sizeof scratch);
  memcpy(cache, scratch, sizeof scratch);
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 * 1024);
  pthread_t thread;
  pthread_create(&thread, &attributes, work, NULL);
  pthread_join(thread, NULL);
}
