// What real test programs do: they time themselves, run for long, and have runners of their own.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_long total;
static int is_racy;
static int given_up;

static void* add(void* unused) {
  is_racy ? total = total + 1 : total++;
  return unused;
}

static void* give_up(void* unused) {
  given_up = 1;
  return unused;
}

static int beside(void* (*other)(void*), void* (*own)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, other, NULL);
  own(NULL);
  return pthread_join(thread, NULL);
}

static int adding_is_slow(void) {
  const time_t start = time(NULL);
  beside(add, add);
  return time(NULL) - start > 60;
}

static int start(char* program, char* mode) {
  int status = 1;
  if (fork() == 0) _exit(execl(program, program, mode, NULL));
  wait(&status);
  return status;
}

int main(int count, char** arguments) {
  if (count == 1) return start(arguments[0], "keeps") | start(arguments[0], "loses");
  const char* mode = arguments[1];
  is_racy = strstr(mode, "loses") != NULL;
  if (strcmp(mode, "limits_time") == 0) return adding_is_slow();
  if (strcmp(mode, "notes_time") == 0) return adding_is_slow() < 0;
  if (strcmp(mode, "races_if_slow") == 0) return adding_is_slow() && beside(give_up, give_up);
  beside(add, add);
  if (total != 2) return 1;
  for (int round = strstr(mode, "slow") != NULL ? 50000 : 0; round > 0; round--) total++;
  // More than one execution may allocate.
  if (strstr(mode, "too_long") != NULL) free(malloc(600 << 20));
  // More than the search may use.
  if (strcmp(mode, "fills_memory") == 0) {
    memset(malloc(100 << 20), 1, 100 << 20);
    for (long round = 0; round < 10000000; round++) total++;
  }
#ifdef SHELL
  if (strcmp(mode, "cleans") == 0) return system("rm -r kept") || access("kept", F_OK) == 0;
#endif
  return strstr(mode, "fails") != NULL;
}
