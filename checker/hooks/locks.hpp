// The operations that pthreads and threads.h have in common. Each answers an errno value.
#pragma once

#include <pthread.h>

#include <cstdint>

namespace lifeguard::checker {

int lock_mutex(pthread_mutex_t* mutex, std::uint16_t flags, const timespec* deadline,
               std::uintptr_t site);
int unlock_mutex(pthread_mutex_t* mutex, std::uintptr_t site);
int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline,
            std::uintptr_t site);
int notify(pthread_cond_t* condition, std::uint16_t flags, std::uintptr_t site);

}  // namespace lifeguard::checker
