// std::atomic and what C++20 builds on it: waiting, latches, barriers and semaphores.
#include <atomic>
#include <barrier>
#include <cassert>
#include <chrono>
#include <cstdint>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>

#include "../case.h"
#include "together.hpp"

using namespace std::chrono_literals;
using enum std::memory_order;

namespace {

template <class Flag>
void publish_and_notify(std::memory_order order, bool notifies) {
  std::atomic<Flag> flag{};
  int data = 0;
  together(
      [&] {
        data = 1;
        flag.store(1, order);
        if (notifies) flag.notify_one();
      },
      [&] {
        flag.wait(0, acquire);
        assert(data == 1);
      });
}

}  // namespace

CASE(wait_on_an_int, "verified") { publish_and_notify<int>(release, true); }
CASE(wait_on_a_bool, "verified") { publish_and_notify<bool>(release, true); }
CASE(wait_on_a_long, "verified") { publish_and_notify<long>(seq_cst, true); }
CASE(notify_publishes_nothing, "data-race") { publish_and_notify<int>(relaxed, true); }
CASE(forgets_to_notify, "deadlock") { publish_and_notify<int>(release, false); }

CASE(wait_misses_a_value_that_goes_away, "deadlock") {
  std::atomic<int> flag = 0;
  together([&] { flag.wait(0); },
           [&] {
             flag = 1;
             flag.notify_one();
             flag = 0;
           });
}

CASE(notify_one_for_two_waiters, "deadlock") {
  std::atomic<int> flag = 0;
  const auto wait = [&] { flag.wait(0); };
  together(wait, wait, [&] {
    flag = 1;
    flag.notify_one();
  });
}

CASE(atomic_ref_then_plain, "verified") {
  int count = 5;
  twice([&] { std::atomic_ref(count).fetch_add(1, relaxed); });
  assert(count == 7);
}

CASE(atomic_ref_against_plain, "data-race") {
  int count = 0;
  together([&] { std::atomic_ref(count).store(1); }, [&] { assert(count <= 1); });
}

CASE(atomic_made_again_in_the_same_place, "verified") {
  std::atomic<int> count;
  for (int start : {10, 20}) {
    std::construct_at(&count, start);
    twice([&] { count.fetch_add(1, relaxed); });
    assert(count.load(relaxed) == start + 2);
  }
}

namespace {

template <std::size_t Words>
void increment_every_word() {
  struct alignas(16) Wide {
    std::array<std::uint64_t, Words> words;
  };
  std::atomic<Wide> wide{};
  twice([&] {
    Wide seen = wide.load();
    Wide next{};
    do {
      assert(seen.words.front() == seen.words.back());
      next.words.fill(seen.words.front() + 1);
    } while (!wide.compare_exchange_weak(seen, next));
  });
  assert(wide.load().words.back() == 2);
}

void initialise_lazily(std::memory_order first_look) {
  std::atomic<int*> instance = nullptr;
  std::mutex mutex;
  twice([&] {
    const int* seen = instance.load(first_look);
    if (seen == nullptr) {
      const std::lock_guard lock(mutex);
      if (instance.load(relaxed) == nullptr) instance.store(new int(42), release);
      seen = instance.load(relaxed);
    }
    assert(*seen == 42);
  });
  delete instance.load();
}

struct Node {
  std::atomic<Node*> next = nullptr;
  std::atomic<bool> popped = false;
};

// Treiber's stack, with nothing to tell a node from the same node pushed again.
struct Stack {
  std::atomic<Node*> top = nullptr;

  void push(Node* node) {
    node->popped = false;
    Node* seen = top;
    do {
      node->next = seen;
    } while (!top.compare_exchange_weak(seen, node));
  }

  Node* pop() {
    Node* seen = top;
    while (seen != nullptr && !top.compare_exchange_weak(seen, seen->next)) {
    }
    assert(seen == nullptr || !seen->popped.exchange(true));
    return seen;
  }
};

void pop_against_two_pops(bool pushes_back) {
  std::array<Node, 3> nodes;
  Stack stack;
  for (Node& node : nodes) stack.push(&node);
  together([&] { stack.pop(); },
           [&] {
             Node* first = stack.pop();
             stack.pop();
             if (pushes_back) stack.push(first);
           });
  stack.pop();
}

}  // namespace

CASE(sixteen_bytes, "verified") { increment_every_word<2>(); }
CASE(thirty_two_bytes, "verified") { increment_every_word<4>(); }
CASE(double_checked_locking, "verified") { initialise_lazily(acquire); }
CASE(double_checked_locking_relaxed, "data-race") { initialise_lazily(relaxed); }
CASE(stack_without_reuse, "verified") { pop_against_two_pops(false); }
CASE(stack_with_aba, "assertion") { pop_against_two_pops(true); }

CASE(shared_ptr_swapped_atomically, "verified") {
  auto current = std::make_shared<int>(1);
  together([&] { std::atomic_store(&current, std::make_shared<int>(2)); },
           [&] { assert(*std::atomic_load(&current) > 0); });
}

CASE(atomic_shared_ptr, "verified") {
  std::atomic current = std::make_shared<int>(1);
  together([&] { current = std::make_shared<int>(2); }, [&] { assert(*current.load() > 0); });
}

CASE(latch_publishes, "verified") {
  std::latch done(2);
  std::array<int, 2> results{};
  const auto work = [&](int index) {
    results.at(index) = 1;
    done.count_down();
  };
  const std::jthread first(work, 0);
  const std::jthread second(work, 1);
  done.wait();
  assert(results[0] + results[1] == 2);
}

CASE(latch_one_short, "deadlock") {
  std::latch met(3);
  twice([&] { met.arrive_and_wait(); });
}

CASE(barrier_runs_its_completion, "verified") {
  int phases = 0;
  std::barrier barrier(2, [&]() noexcept { ++phases; });
  twice([&] {
    for (int phase = 1; phase <= 2; ++phase) {
      barrier.arrive_and_wait();
      assert(phases == phase);
    }
  });
}

CASE(semaphore_hands_over, "verified") {
  std::binary_semaphore ready(0);
  int data = 0;
  const std::jthread writer([&] {
    data = 1;
    ready.release();
  });
  ready.acquire();
  assert(data == 1);
}

CASE(semaphore_times_out, "verified") { assert(!std::binary_semaphore(0).try_acquire_for(1ms)); }

CASE(semaphore_times_out_before_a_release, "assertion") {
  std::binary_semaphore done(0);
  together([&] { done.release(); }, [&] { assert(done.try_acquire_for(10ms)); });
}

CASE(semaphore_times_out_beside_a_thread, "verified") {
  std::binary_semaphore never(0);
  twice([&] { assert(!never.try_acquire_for(10ms)); });
}

CASE(semaphore_is_polled, "verified") {
  std::binary_semaphore done(0);
  together([&] { done.release(); },
           [&] {
             while (!done.try_acquire_for(10ms)) continue;
           });
}

CASE(semaphore_never_released, "deadlock") { std::binary_semaphore(0).acquire(); }

// The program is correct. libstdc++ 12 can leave one acquirer asleep beside a permit.
CASE(semaphore_loses_a_wake_up, "deadlock in libstdc++*") {
  std::counting_semaphore<2> permits(0);
  const std::jthread first([&] { permits.acquire(); });
  const std::jthread second([&] { permits.acquire(); });
  permits.release();
  permits.release();
}
