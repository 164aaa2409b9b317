// Runs under the checker. Each argument is one encoded program, and the search tries them all.
//
// A thread's state is only its place and the values that it has not forgotten, so that different
// schedules really do reach equal states.
#include <lifeguard/checker.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <ctime>

#include "instruction.hpp"

namespace lifeguard::conformance {
namespace {

std::array<int, atomic_count> atomics;
std::array<int, plain_count> plain;
std::array<pthread_mutex_t, mutex_count> mutexes;
pthread_rwlock_t read_write_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
sem_t semaphore;
std::array<pthread_barrier_t, 2> barriers;
int program_index;

// Twins hand in what they read in any order, as a result would tell them apart.
std::array<Values, max_threads> values_of_twins;
int twins_done;

constexpr timespec long_past{};  // So the wait may time out at any moment.
constexpr int nothing_read = -1;

template <bool Weak>
int compare_and_swap(const Instruction& instruction) {
  int seen = *instruction.expected;
  const bool swapped =
      __atomic_compare_exchange_n(&atomics[*instruction.object], &seen, *instruction.value, Weak,
                                  *instruction.order, *instruction.failure_order);
  return !swapped && seen == *instruction.expected ? spurious_failure : seen;
}

int failed(int status) { return status == 0 ? 0 : 1; }

// Returns the value read, if any.
int execute(const Instruction& instruction, Cursor& cursor) {
  const int object = *instruction.object;
  const int value = *instruction.value;
  const int order = *instruction.order;
  // clang-format off
  switch (instruction.operation) {
    using enum Operation;
    case load: return __atomic_load_n(&atomics[object], order);
    case store: __atomic_store_n(&atomics[object], value, order); break;
    case add: return __atomic_fetch_add(&atomics[object], value, order);
    case count: __atomic_fetch_add(&atomics[object], value, __ATOMIC_RELAXED); break;
    case swap: return __atomic_exchange_n(&atomics[object], value, order);
    case cas: return compare_and_swap<false>(instruction);
    case weak_cas: return compare_and_swap<true>(instruction);
    case fence: __atomic_thread_fence(order); break;
    case read: return plain[object];
    case write: plain[object] = value; break;
    case increment: ++plain[object]; break;
    case lock: pthread_mutex_lock(&mutexes[object]); break;
    case try_lock: return failed(pthread_mutex_trylock(&mutexes[object]));
    case unlock: pthread_mutex_unlock(&mutexes[object]); break;
    case read_lock: pthread_rwlock_rdlock(&read_write_lock); break;
    case write_lock: pthread_rwlock_wrlock(&read_write_lock); break;
    case read_write_unlock: pthread_rwlock_unlock(&read_write_lock); break;
    case wait: pthread_cond_wait(&condition, &mutexes[object]); break;
    case timed_wait:
      return failed(pthread_cond_timedwait(&condition, &mutexes[object], &long_past));
    case signal: pthread_cond_signal(&condition); break;
    case broadcast: pthread_cond_broadcast(&condition); break;
    case post: sem_post(&semaphore); break;
    case take: sem_wait(&semaphore); break;
    case try_take: return failed(sem_trywait(&semaphore));
    case meet: return failed(pthread_barrier_wait(&barriers[object]));
    case pass: pthread_barrier_wait(&barriers[object]); break;
    case yield: sched_yield(); break;
    default: cursor.control(instruction);
  }
  // clang-format on
  return nothing_read;
}

void* run_thread(void* code) {
  Cursor cursor{.next = static_cast<const Instruction*>(code)};
  while (cursor.next->operation != Operation::end_thread) {
    const int value = execute(*cursor.next++, cursor);
    if (value != nothing_read) cursor.values = append(cursor.values, value);
  }
  return reinterpret_cast<void*>(cursor.values);
}

void* run_twin(void* code) {
  const auto values = reinterpret_cast<Values>(run_thread(code));
  values_of_twins[__atomic_fetch_add(&twins_done, 1, __ATOMIC_SEQ_CST)] = values;
  return nullptr;
}

// Returns the number of threads.
int find_threads(char* program, std::array<Instruction*, max_threads>& starts) {
  int count = 0;
  for (auto* next = reinterpret_cast<Instruction*>(program); next->operation != Operation{};
       ++next, ++count) {
    starts[count] = next->operation == Operation::same_thread ? starts[count - 1] : next;
    while (next->operation != Operation::end_thread) ++next;
  }
  return count;
}

void name_the_failing_program(void* /*context*/, const char* kind) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%d %s", program_index, kind);
  lifeguard_fail(text.data(), "The program never ends.");
}

void report_outcome(const std::array<void*, max_threads>& values_read) {
  Values memory = no_values;
  for (const int& atomic : atomics) {
    memory = append(memory, __atomic_load_n(&atomic, __ATOMIC_SEQ_CST));
  }
  for (const int variable : plain) memory = append(memory, variable);

  std::array<char, 128> text{};
  int length = std::snprintf(text.data(), text.size(), "%d %" PRIx64, program_index, memory);
  for (void* values : values_read) {
    if (values == nullptr) break;
    length += std::snprintf(&text[length], text.size() - length, " %" PRIx64,
                            reinterpret_cast<Values>(values));
  }
  lifeguard_outcome(text.data());
}

void run_program(char* program) {
  std::array<Instruction*, max_threads> starts{};
  std::array<pthread_t, max_threads> threads{};
  std::array<void*, max_threads> values_read{};
  const int count = find_threads(program, starts);
  sem_init(&semaphore, 0, 0);
  pthread_barrier_init(&barriers[0], nullptr, 2);
  pthread_barrier_init(&barriers[1], nullptr, 3);
  const int twins = static_cast<int>(std::ranges::count(starts, starts[count - 1]));
  const int first_twin = twins > 1 ? count - twins : count;
  for (int i = 1; i < count; ++i)
    pthread_create(&threads[i], nullptr, i < first_twin ? run_thread : run_twin, starts[i]);
  values_read[0] = run_thread(starts[0]);
  for (int i = 1; i < count; ++i) pthread_join(threads[i], &values_read[i]);
  std::sort(values_of_twins.begin(), values_of_twins.begin() + (count - first_twin));
  for (int i = first_twin; i < count; ++i)
    values_read[i] = reinterpret_cast<void*>(values_of_twins[i - first_twin]);
  report_outcome(values_read);
}

}  // namespace
}  // namespace lifeguard::conformance

int main(int argc, char** argv) {
  using namespace lifeguard::conformance;
  program_index = lifeguard_choose(argc - 1);
  lifeguard_on_failure(name_the_failing_program, nullptr);
  run_program(argv[1 + program_index]);
}
