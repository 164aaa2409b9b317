// A semaphore with which a scenario holds a task back, or learns that it has run.
//
// In a schedule its steps stand at the scenario's line (lifeguard: show the caller).
#pragma once

#include <semaphore.h>

namespace lifeguard::contract {

// Not std::counting_semaphore: libstdc++ 12's loses wake-ups.
class Signal {
 public:
  Signal() { sem_init(&semaphore_, 0, 0); }
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal() { sem_destroy(&semaphore_); }

  void give() { sem_post(&semaphore_); }
  void take() { sem_wait(&semaphore_); }

 private:
  sem_t semaphore_{};
};

}  // namespace lifeguard::contract
