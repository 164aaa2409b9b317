#include <assert.h>
#include <pthread.h>
#include <stddef.h>

/* The submission: returns 1, then 2, and so on. */
int next_number(void);

static void* draw(void* number) {
  *(int*)number = next_number();
  return NULL;
}

int main(int argc, char** argv) {
  (void)argv;
  int first = 0;
  int second = 0;
  pthread_t other;
  pthread_create(&other, NULL, draw, &first);
  if (argc == 1) pthread_join(other, NULL);
  draw(&second);
  if (argc > 1) pthread_join(other, NULL);
  assert(first + second == 3);
  return 0;
}
