// What the assignments' test programs share.
#pragma once

#include <semaphore.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

#include "models/contract/oracle.hpp"

namespace lifeguard::course {

struct Scenario {
  const char* name;
  void (*run)();
};

// Runs the scenario that the program's one argument names, and returns main's exit status.
inline int run_named(int argc, char** argv, std::initializer_list<Scenario> scenarios) {
  for (const Scenario& scenario : scenarios) {
    if (argc != 2 || std::strcmp(argv[1], scenario.name) != 0) continue;
    scenario.run();
    return 0;
  }
  for (const Scenario& scenario : scenarios) std::printf("usage: %s %s\n", argv[0], scenario.name);
  return 2;
}

inline void expect(bool holds, const char* otherwise) {
  if (!holds) oracle::fail("wrong-result", "%s", otherwise);
}

// Holds one thread until another has got somewhere.
class Signal {
 public:
  Signal() { sem_init(&semaphore_, 0, 0); }
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal() { sem_destroy(&semaphore_); }

  void send() { sem_post(&semaphore_); }
  void receive() { sem_wait(&semaphore_); }

 private:
  sem_t semaphore_{};
};

}  // namespace lifeguard::course
