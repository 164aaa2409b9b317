// Zeroed address space that costs memory only where it is touched, and lasts as long as the
// process.
#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

namespace lifeguard::checker {

enum class Visibility { this_process = MAP_PRIVATE, forked_too = MAP_SHARED };

template <class T>
T* reserve_pages(std::size_t count, Visibility visibility = Visibility::this_process,
                 void* fixed_address = nullptr) {
  const int placement = fixed_address != nullptr ? MAP_FIXED_NOREPLACE : 0;
  void* pages =
      mmap(fixed_address, count * sizeof(T), PROT_READ | PROT_WRITE,
           static_cast<int>(visibility) | placement | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "the checker could not reserve address space (is ulimit -v set?)");
  }
  return static_cast<T*>(pages);
}

}  // namespace lifeguard::checker
