// Lets an instrumented program run as an ordinary one, on real threads and real files. Builds need
// that for their code generators and to discover tests, and scripts for the program's output.
#include <unistd.h>

#include <pthread.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>

#include "checker/base/instrumentation.hpp"
#include "checker/base/watched_script.hpp"

namespace lifeguard::checker {
namespace {

thread_local bool last_swap_succeeded = false;

template <class Word>
Word perform(void* at, AtomicKind kind, Word operand, Word expected) {
  auto* word = static_cast<Word*>(at);
  constexpr int order = __ATOMIC_SEQ_CST;
  switch (kind) {
    case AtomicKind::load:
      return __atomic_load_n(word, order);
    case AtomicKind::store:
    case AtomicKind::exchange:
      return __atomic_exchange_n(word, operand, order);
    case AtomicKind::strong_swap:
    case AtomicKind::weak_swap:
      last_swap_succeeded =
          __atomic_compare_exchange_n(word, &expected, operand, false, order, order);
      return expected;
    case AtomicKind::add:
      return __atomic_fetch_add(word, operand, order);
    case AtomicKind::subtract:
      return __atomic_fetch_sub(word, operand, order);
    case AtomicKind::bit_and:
      return __atomic_fetch_and(word, operand, order);
    case AtomicKind::bit_or:
      return __atomic_fetch_or(word, operand, order);
    case AtomicKind::bit_xor:
      return __atomic_fetch_xor(word, operand, order);
    case AtomicKind::nand:
      return __atomic_fetch_nand(word, operand, order);
  }
  std::abort();
}

// Under a script that `lifeguard test` runs, the watcher checks the program and then starts it
// anew.
[[gnu::constructor]] void report_to_watcher(int count, char** arguments) {
  char* watcher = std::getenv(watcher_variable);
  if (watcher == nullptr) return;
  if (std::getenv(checked_variable) != nullptr) {
    unsetenv(checked_variable);
    return;
  }
  auto** words = static_cast<char**>(std::calloc(count + 3, sizeof(char*)));
  words[0] = watcher;
  words[1] = realpath("/proc/self/exe", nullptr);
  std::memcpy(words + 2, arguments, count * sizeof(char*));
  execv(watcher, words);
  std::perror(watcher);
  _exit(EXIT_FAILURE);
}

}  // namespace

extern "C" {

std::uint64_t __lifeguard_junk = 0;

Value __lifeguard_atomic(void* at, AtomicShape shape, Value operand, Value expected) {
  switch (shape.size) {
    case 1:
      return perform<std::uint8_t>(at, shape.kind, operand, expected);
    case 2:
      return perform<std::uint16_t>(at, shape.kind, operand, expected);
    case 4:
      return perform<std::uint32_t>(at, shape.kind, operand, expected);
    case 8:
      return perform<std::uint64_t>(at, shape.kind, operand, expected);
    default:
      return perform<Value>(at, shape.kind, operand, expected);
  }
}

int __lifeguard_swapped() { return last_swap_succeeded ? 1 : 0; }

void __lifeguard_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

std::uint64_t __lifeguard_cycles() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

void* __lifeguard_memcpy(void* to, const void* from, std::size_t size) {
  return std::memmove(to, from, size);
}
[[gnu::alias("__lifeguard_memcpy")]] void* __lifeguard_memmove(void*, const void*, std::size_t);

void* __lifeguard_memset(void* to, int byte, std::size_t size) {
  return std::memset(to, byte, size);
}

void __lifeguard_unlock_as_reader(pthread_rwlock_t* lock) { pthread_rwlock_unlock(lock); }
void __lifeguard_unlock_as_writer(pthread_rwlock_t* lock) { pthread_rwlock_unlock(lock); }

std::size_t __lifeguard_hash_thread(const void* /*hasher*/, const pthread_t* thread) {
  return std::_Hash_bytes(thread, sizeof *thread, 0);
}

// The pass has taken out what it could not model, so the program cannot go on.
void __lifeguard_refuse(const char* what) {
  std::fprintf(stderr, "lifeguard: %s\n", what);
  std::abort();
}

void __ubsan_handle_out_of_bounds_minimal_abort() { std::abort(); }
void __ubsan_handle_missing_return_minimal() { std::abort(); }
void __ubsan_handle_builtin_unreachable_minimal() { std::abort(); }

// A program exports only what a library that it is linked with refers to.
[[gnu::weak]] const char* __tsan_default_suppressions();
[[gnu::weak]] const char* __tsan_default_options();
[[gnu::used]] static const std::array wanted_by_the_runtime{__tsan_default_suppressions,
                                                            __tsan_default_options};

}  // extern "C"

}  // namespace lifeguard::checker
