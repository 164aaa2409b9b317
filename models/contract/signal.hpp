// A semaphore with which a scenario holds a task back, or learns that it has run.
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

  [[gnu::artificial]] inline void give() { sem_post(&semaphore_); }
  [[gnu::artificial]] inline void take() { sem_wait(&semaphore_); }

 private:
  sem_t semaphore_{};
};

}  // namespace lifeguard::contract
