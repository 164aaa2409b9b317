// Threads that run the same code. Each fault needs one particular twin to win a draw, in a program
// that can tell its twins apart. Each is tried for either twin, so no order of search is lucky.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "../case.h"

namespace {

std::atomic<int> tickets;
std::atomic<int> rounds;
std::array<pthread_t, 2> handles;

// The second step is a choice, at which the two ways to draw meet in the cache.
bool wins_draw() {
  const bool wins = tickets++ == 0;
  ++rounds;
  return wins;
}

void start_twins(void* (*body)(void*)) {
  for (pthread_t& handle : handles) pthread_create(&handle, nullptr, body, nullptr);
}

void join_twins() {
  for (const pthread_t handle : handles) pthread_join(handle, nullptr);
}

template <class Body>
void run_threads(int count, Body body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int made = 0; made < count; ++made) threads.emplace_back(body);
  for (std::thread& thread : threads) thread.join();
}

template <int Twin>
void read_result() {
  start_twins([](void*) { return wins_draw() ? static_cast<void*>(&tickets) : nullptr; });
  std::array<void*, 2> results{};
  for (int twin = 0; twin < 2; ++twin) pthread_join(handles[twin], &results[twin]);
  assert(results[Twin] == nullptr);
}

template <int Twin>
void ask_identity() {
  static pthread_t winner;
  start_twins([](void*) -> void* {
    if (wins_draw()) winner = pthread_self();
    return nullptr;
  });
  join_twins();
  assert(!pthread_equal(winner, handles[Twin]));
}

// Ranks the twins by a number that each works out after the draw.
template <bool IsLower>
void rank_by(std::uintptr_t (*number)()) {
  static std::array<std::uintptr_t, 2> numbers;
  run_threads(2, [number] {
    const int place = wins_draw() ? 0 : 1;
    numbers[place] = number();
  });
  assert((numbers[0] < numbers[1]) == IsLower);
}

std::uintptr_t kernel_id() { return gettid(); }

std::uintptr_t hashed_address() {
  const int local = 0;
  return reinterpret_cast<std::uintptr_t>(&local) >> 20;
}

std::uintptr_t address_by_bit_cast() {
  const int local = 0;
  return std::bit_cast<std::uintptr_t>(&local) >> 20;
}

[[gnu::noinline]] std::uintptr_t high_half(const void* bytes) {
  std::uint32_t half = 0;
  std::memcpy(&half, static_cast<const char*>(bytes) + 3, sizeof half);
  return half;
}

std::uintptr_t address_by_its_bytes() {
  const int local = 0;
  const int* pointer = &local;
  return high_half(&pointer);
}

std::uintptr_t address_as_printed() {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%p", static_cast<void*>(text.data()));
  return std::strtoull(text.data(), nullptr, 16) >> 20;
}

std::uintptr_t address_by_distance() {
  const char local = 0;
  return (&local - reinterpret_cast<const char*>(&tickets)) >> 20;
}

template <bool IsLower>
void publish_blocks() {
  static std::array<char*, 2> blocks;
  run_threads(2, [] {
    const int place = wins_draw() ? 0 : 1;
    blocks[place] = new char;
  });
  assert(std::less()(blocks[0], blocks[1]) == IsLower);
}

template <int Twin>
void read_after_one_join() {
  static int prize;
  start_twins([](void*) -> void* {
    if (wins_draw()) prize = 1;
    return nullptr;
  });
  pthread_join(handles[Twin], nullptr);
  assert(prize >= 0);
  pthread_join(handles[1 - Twin], nullptr);
}

}  // namespace

CASE(result_of_first, "assertion") { read_result<0>(); }
CASE(result_of_second, "assertion") { read_result<1>(); }
CASE(identity_of_first, "assertion") { ask_identity<0>(); }
CASE(identity_of_second, "assertion") { ask_identity<1>(); }
CASE(lower_kernel_id, "assertion") { rank_by<true>(kernel_id); }
CASE(higher_kernel_id, "assertion") { rank_by<false>(kernel_id); }
CASE(lower_address, "assertion") { rank_by<true>(hashed_address); }
CASE(higher_address, "assertion") { rank_by<false>(hashed_address); }
CASE(lower_cast, "assertion") { rank_by<true>(address_by_bit_cast); }
CASE(higher_cast, "assertion") { rank_by<false>(address_by_bit_cast); }
CASE(lower_bytes, "assertion") { rank_by<true>(address_by_its_bytes); }
CASE(higher_bytes, "assertion") { rank_by<false>(address_by_its_bytes); }
CASE(lower_text, "assertion") { rank_by<true>(address_as_printed); }
CASE(higher_text, "assertion") { rank_by<false>(address_as_printed); }
CASE(lower_distance, "assertion") { rank_by<true>(address_by_distance); }
CASE(higher_distance, "assertion") { rank_by<false>(address_by_distance); }
CASE(lower_block, "assertion") { publish_blocks<true>(); }
CASE(higher_block, "assertion") { publish_blocks<false>(); }
CASE(only_first_joined, "data-race") { read_after_one_join<0>(); }
CASE(only_second_joined, "data-race") { read_after_one_join<1>(); }

// Only one twin writes in each round, and it need not be the same.
CASE(winners_of_two_draws, "data-race") {
  static int prize;
  static std::atomic<int> second_tickets;
  run_threads(2, [] {
    if (tickets++ == 0) prize = 1;
    sched_yield();
    if (second_tickets++ == 0) prize = 2;
  });
}

// Holding the join back for the other twin would be a deadlock that the program does not have.
CASE(second_twin_waits_for_a_join, "verified") {
  static sem_t permits;
  sem_init(&permits, 0, 1);
  const auto take = [](void*) -> void* {
    sem_wait(&permits);
    ++rounds;
    return nullptr;
  };
  pthread_create(handles.data(), nullptr, take, nullptr);
  while (rounds == 0) sched_yield();
  pthread_create(&handles[1], nullptr, take, nullptr);
  pthread_join(handles[0], nullptr);
  sem_post(&permits);
  pthread_join(handles[1], nullptr);
}

CASE(twin_left_waiting, "deadlock") {
  static sem_t permits;
  sem_init(&permits, 0, 2);
  run_threads(3, [] { sem_wait(&permits); });
}

// Far beyond a proof that tells the twins apart.
CASE(thirty_twins, "verified") {
  std::mutex mutex;
  int visits = 0;
  run_threads(30, [&] {
    const std::lock_guard lock(mutex);
    ++visits;
  });
  assert(visits == 30);
}

CASE(twelve_twins_in_line, "verified") {
  int visits = 0;
  run_threads(12, [&visits] {
    const int mine = tickets.fetch_add(1, std::memory_order_relaxed);
    while (rounds.load(std::memory_order_acquire) != mine) continue;
    ++visits;
    rounds.store(mine + 1, std::memory_order_release);
  });
  assert(visits == 12);
}
