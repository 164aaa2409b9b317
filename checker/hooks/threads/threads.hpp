#pragma once

#include <array>

#include "checker/hooks/os/time.hpp"

namespace lifeguard::checker {

void begin_main_thread();

// Fails the calling thread if the handle names none.
int thread_number(pthread_t handle, std::uintptr_t site);
// For a thread that has ended. If it was detached, its handle is gone too. Answers 0 otherwise.
int fail_if_detached(pthread_t handle, std::uintptr_t site);
int threads_started();
int join_thread(pthread_t handle, void*& result, Deadline deadline, std::uintptr_t site);

// Starts a thread of the checker's own, which plays the outside world and keeps no program alive.
void start_daemon(void* (*function)(void*), void* argument, std::uintptr_t site);

// Before its keys' destructors run.
void after_thread_destructors(void (*function)(void*), void* argument);
void run_thread_destructors();
void run_key_destructors();

// What a thread was started with, or has been given since.
struct ThreadAttributes {
  std::array<char, 16> name{};
  std::uint64_t affinity = 0;  // 0: every processor.
  std::uintptr_t stack_address = 0;
  std::uint32_t stack_bytes = 0;
  std::uint8_t policy = 0;
  std::uint8_t priority = 0;
  std::int8_t niceness = 0;
  bool detached = false;
  bool has_ended = false;  // All but its last step.
};
inline constinit thread_local ThreadAttributes thread_attributes;

// For CheckedProgram::rank_of.
Rank rank_of(int thread);
void note_new_rank(const ThreadAttributes& changed);
// Call where the kernel may make a thread wait, which lets those of lower priority run.
void block_in_kernel(std::uintptr_t site);

}  // namespace lifeguard::checker
