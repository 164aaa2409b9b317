#include <string.h>

#include "case.h"

extern struct Case first_case[] __asm__("__start_cases");
extern struct Case end_of_cases[] __asm__("__stop_cases");

int main(int argc, char** argv) {
  for (const struct Case* entry = first_case; argc == 2 && entry != end_of_cases; ++entry) {
    if (strcmp(entry->name, argv[1]) == 0) {
      entry->run();
      return 0;
    }
  }
  return 2;
}
