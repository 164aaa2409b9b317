// Replaces operator new and pthread_create, to count them and to make them fail.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <system_error>

#include "tests/pool/support.hpp"

namespace {

// Lets so many calls succeed on this thread, and fails the rest.
struct Ration {
  static constexpr int plenty = 1'000'000'000;
  int left = plenty;

  bool take() { return left-- > 0; }
};

thread_local Ration allocations;
thread_local Ration threads;
thread_local std::size_t bytes_allocated = 0;

}  // namespace

void* operator new(std::size_t size) {
  void* const memory = allocations.take() ? std::malloc(size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  bytes_allocated += size;
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*start)(void*), void* argument) noexcept {
  const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threads.take() ? real(thread, attributes, start, argument) : EAGAIN;
}

namespace lifeguard::testing {
namespace {

TEST(Scarcity, SustainedOverloadAllocatesNothingForEachTask) {
  for (const auto& [policy, capacity] :
       {std::pair{Overload::block, 1U}, {Overload::block, 32U}, {Overload::discard_oldest, 32U}}) {
    ThreadPool pool({.workers = 2, .capacity = capacity, .overload = policy});
    const std::size_t before = bytes_allocated;
    for (int task = 0; task < 5000; ++task) {
      pool.post([captures = std::array<char, 40>()] { return captures[0]; });
    }
    EXPECT_LT(bytes_allocated - before, 20'000U);
  }
}

TEST(Scarcity, AConstructorThatCannotStartAThreadStopsTheOthers) {
  std::atomic<int> stopped = 0;
  threads.left = 2;
  EXPECT_THROW(ThreadPool({.workers = 4, .on_worker_stop = [&](std::size_t) { ++stopped; }}),
               std::system_error);
  threads = {};
  EXPECT_EQ(stopped, 2);
}

TEST(Scarcity, APoolThatCannotGrowStillRunsItsTasksAndGrowsLater) {
  ThreadPool pool({.workers = 1, .max_workers = 2});
  const Blocker blocker(pool);
  threads.left = 0;
  auto first = pool.submit([] { return 1; });
  threads = {};
  EXPECT_EQ(pool.stats().thread_failures, 1U);
  EXPECT_EQ(pool.stats().live_workers, 1U);
  EXPECT_EQ(pool.submit([] { return 2; }).get() + first.get(), 3);
}

// Each allocation in turn is the first to fail. Every task that was accepted still runs.
TEST(Scarcity, AFailedAllocationLosesNoAcceptedTask) {
  for (int ration = 0; ration < 60; ++ration) {
    std::atomic<int> owed = 0;
    const auto submit_many = [&](ThreadPool& pool) {
      try {
        for (int task = 0; task < 10; ++task) {
          pool.post([&] { --owed; });
          ++owed;
          pool.submit([&] { --owed; });
          ++owed;
          owed += pool.try_submit([&] { --owed; }) ? 1 : 0;
        }
      } catch (const std::bad_alloc&) {
        EXPECT_LT(allocations.left, 0);
      }
    };
    allocations.left = ration;
    try {
      ThreadPool pool({.workers = 2, .max_workers = 3});
      submit_many(pool);
      allocations = {};
      pool.post([&] {
        allocations.left = ration;
        submit_many(pool);
      });
    } catch (const std::bad_alloc&) {
      allocations = {};
    }
    EXPECT_EQ(owed, 0) << "with a ration of " << ration;
  }
}

}  // namespace
}  // namespace lifeguard::testing
