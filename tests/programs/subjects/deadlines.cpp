// Which sleeps use up a distant deadline: those that the program needs, and not those of a thread
// that polls while another is held up.
#include <semaphore.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>

#include "../case.h"
#include "together.hpp"

using namespace std::chrono_literals;

namespace {

// The guard is ample unless the work after the polling takes long.
void poll_and_work(auto is_up, auto bring_up, std::chrono::seconds work) {
  auto done = std::async(std::launch::async, [&] {
    while (!is_up()) std::this_thread::sleep_for(1s);
    std::this_thread::sleep_for(work);
  });
  bring_up();
  assert(done.wait_for(5s) == std::future_status::ready);
}

void poll_an_atomic(std::memory_order order, std::chrono::seconds work) {
  std::atomic<bool> up = false;
  poll_and_work([&] { return up.load(order); }, [&] { up.store(true, order); }, work);
}

void poll_under_a_lock(std::chrono::seconds work) {
  std::mutex mutex;
  bool up = false;
  const auto is_up = [&] {
    const std::lock_guard lock(mutex);
    return up;
  };
  const auto bring_up = [&] {
    const std::lock_guard lock(mutex);
    up = true;
  };
  poll_and_work(is_up, bring_up, work);
}

void work_beside_a_bystander(int rounds) {
  std::mutex mutex;
  const auto take_a_turn = [&] {
    mutex.lock();
    mutex.unlock();
    std::this_thread::sleep_for(500ms);
  };
  const std::jthread bystander([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) take_a_turn();
  });
  auto done = std::async(std::launch::async, [&] {
    for (int round = 0; round < rounds; ++round) take_a_turn();
  });
  assert(done.wait_for(4s) == std::future_status::ready);
}

// Three items arrive, two seconds apart.
void wait_for_slow_items(int items_in_each_wait) {
  std::mutex mutex;
  std::condition_variable changed;
  int items = 0;
  const auto produce = [&] {
    for (int item = 0; item < 3; ++item) {
      std::this_thread::sleep_for(2s);
      const std::lock_guard lock(mutex);
      ++items;
      changed.notify_one();
    }
  };
  together(produce, [&] {
    std::unique_lock lock(mutex);
    for (int wanted = items_in_each_wait; wanted <= 3; wanted += items_in_each_wait)
      assert(changed.wait_for(lock, 5s, [&] { return items >= wanted; }));
  });
}

}  // namespace

CASE(polling_does_not_use_up_a_guard, "verified") { poll_an_atomic(std::memory_order_seq_cst, 2s); }
CASE(nor_does_polling_a_stale_flag, "verified") { poll_an_atomic(std::memory_order_relaxed, 2s); }
CASE(nor_does_polling_under_a_lock, "verified") { poll_under_a_lock(2s); }
CASE(work_after_polling_does, "assertion") { poll_an_atomic(std::memory_order_seq_cst, 6s); }
CASE(and_after_polling_under_a_lock, "assertion") { poll_under_a_lock(6s); }

LARGE_CASE(nor_does_polling_a_semaphore) {
  sem_t permit;
  sem_init(&permit, 0, 0);
  poll_and_work([&] { return sem_trywait(&permit) == 0; }, [&] { sem_post(&permit); }, 0s);
}

LARGE_CASE(nor_do_two_pollers_in_a_row) {
  auto first = std::async(std::launch::async, [] { std::this_thread::sleep_for(1s); });
  auto second = std::async(std::launch::async, [&] {
    while (first.wait_for(500ms) != std::future_status::ready) continue;
  });
  assert(second.wait_for(4s) == std::future_status::ready);
}

LARGE_CASE(nor_does_a_bystander_that_shares_a_lock) { work_beside_a_bystander(3); }
CASE(rounds_beside_a_bystander_add_up, "assertion") { work_beside_a_bystander(10); }

CASE(waking_does_not_renew_a_deadline, "assertion") { wait_for_slow_items(3); }
CASE(each_wait_has_its_own_deadline, "verified") { wait_for_slow_items(1); }

CASE(an_expected_timeout_wastes_nothing, "verified") {
  std::promise<void> go;
  auto done = std::async(std::launch::async, [&] {
    go.get_future().wait();
    std::this_thread::sleep_for(1s);
  });
  assert(done.wait_for(30s) == std::future_status::timeout);
  go.set_value();
  assert(done.wait_for(5s) == std::future_status::ready);
}

CASE(endless_loop_starves_a_timed_lock, "assertion") {
  std::timed_mutex mutex;
  const std::jthread hog([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::lock_guard lock(mutex);
      std::this_thread::sleep_for(1s);
    }
  });
  assert(std::unique_lock(mutex, 3s).owns_lock());
}

CASE(endless_loop_steals_each_notification, "assertion") {
  std::mutex mutex;
  std::condition_variable changed;
  bool busy = false;
  const auto set_busy = [&](bool value) {
    const std::lock_guard lock(mutex);
    busy = value;
    changed.notify_one();
  };
  const std::jthread hog([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      set_busy(true);
      std::this_thread::sleep_for(1s);
      set_busy(false);
    }
  });
  std::unique_lock lock(mutex);
  assert(changed.wait_for(lock, 4s, [&] { return !busy; }));
}

CASE(deadline_passes_while_the_lock_is_held, "assertion") {
  std::mutex mutex;
  std::condition_variable changed;
  std::unique_lock lock(mutex);
  const std::jthread holder([&] {
    const std::lock_guard held(mutex);
    changed.notify_one();
    std::this_thread::sleep_for(3s);
  });
  assert(changed.wait_for(lock, 2s) == std::cv_status::no_timeout);
  lock.unlock();
}
