// The life of a mutex, lock, condition variable, barrier or semaphore: initialised once, used where
// it was made, and destroyed while idle. Each keeps a stamp in bytes that a static initialiser
// zeroes.
#pragma once

#include <cstring>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

// Only if the stamp is neither the object's own address nor 0.
[[noreturn]] void reject_stamp(const char* what, std::uintptr_t stamp, std::uintptr_t site);

template <class T>
class Lifecycle {
 public:
  constexpr Lifecycle(const char* what, std::size_t stamp_word, bool has_static_initialiser)
      : what_(what), stamp_word_(stamp_word), has_static_initialiser_(has_static_initialiser) {}

  void check(const T* object, std::uintptr_t site) const {
    // The kernel refuses to wait on such a word.
    if (address_of(object) % sizeof(int) != 0 && port.simulating) [[unlikely]] {
      fail_thread(FailureKind::misuse, formatted("%s is not aligned", what_), site);
    }
    const std::uintptr_t stamp = stamp_of(object);
    if (stamp == address_of(object) || (stamp == 0 && has_static_initialiser_) || !port.simulating)
        [[likely]] {
      return;
    }
    // Freed memory is zero, and the read says more than the stamp does.
    log_read(object, 1);
    reject_stamp(what_, stamp, site);
  }

  // The write makes a new object of it, and races with any use that is not ordered before.
  int initialise(T* object, std::uintptr_t site) const {
    if (port.simulating && (stamp_of(object) == address_of(object) || is_in_use(object))) {
      fail_thread(FailureKind::misuse,
                  formatted("%s is initialised again without having been destroyed", what_), site);
    }
    return renew(object, address_of(object));
  }

  int destroy(T* object, std::uintptr_t site) const {
    check(object, site);
    if (is_in_use(object)) {
      fail_thread(FailureKind::misuse,
                  formatted("%s is destroyed while a thread holds it or waits on it", what_), site);
    }
    return renew(object, destroyed_stamp);
  }

  static constexpr std::uintptr_t destroyed_stamp = 1;

 private:
  std::uintptr_t& stamp_of(const T* object) const {
    return pointer_to<std::uintptr_t>(address_of(object))[stamp_word_];
  }
  static bool is_in_use(const T* object) {
    return ask(service::is_in_use, {.address = address_of(object)}) != 0;
  }

  int renew(T* object, std::uintptr_t stamp) const {
    std::memset(object, 0, sizeof *object);
    stamp_of(object) = stamp;
    log_write(object, 1);
    log_read(reinterpret_cast<const char*>(object + 1) - 1, 1);  // It may have too little room.
    return 0;
  }

  const char* what_;
  std::size_t stamp_word_;
  bool has_static_initialiser_;
};

}  // namespace lifeguard::checker
