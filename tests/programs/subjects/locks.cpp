// The standard library's mutexes, condition variables and call_once.
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <vector>

#include "../case.h"
#include "together.hpp"

using namespace std::chrono_literals;

namespace {

template <class Mutex>
void count_under() {
  Mutex mutex;
  int count = 0;
  twice([&] {
    const std::lock_guard lock(mutex);
    ++count;
  });
  assert(count == 2);
}

template <class Mutex>
void expect_no_timeout() {
  Mutex mutex;
  twice([&] {
    const std::unique_lock lock(mutex, 500ms);
    assert(lock.owns_lock());
  });
}

}  // namespace

CASE(every_mutex_excludes, "verified") {
  count_under<std::mutex>();
  count_under<std::recursive_mutex>();
  count_under<std::timed_mutex>();
  count_under<std::recursive_timed_mutex>();
  count_under<std::shared_mutex>();
  count_under<std::shared_timed_mutex>();
}

CASE(timed_mutex_times_out, "assertion") { expect_no_timeout<std::timed_mutex>(); }
CASE(recursive_mutex_times_out, "assertion") { expect_no_timeout<std::recursive_timed_mutex>(); }
CASE(shared_mutex_times_out, "assertion") { expect_no_timeout<std::shared_timed_mutex>(); }

CASE(scoped_lock_in_either_order, "verified") {
  std::mutex left;
  std::mutex right;
  together([&] { const std::scoped_lock lock(left, right); },
           [&] { const std::scoped_lock lock(right, left); });
}

CASE(guard_is_a_temporary, "data-race") {
  std::mutex mutex;
  int count = 0;
  twice([&] {
    static_cast<void>(std::lock_guard(mutex));
    ++count;
  });
}

CASE(writes_under_a_shared_lock, "data-race") {
  std::shared_mutex mutex;
  int count = 0;
  twice([&] {
    const std::shared_lock lock(mutex);
    ++count;
  });
}

CASE(unlocks_a_shared_lock_as_a_writer, "misuse") {
  std::shared_mutex mutex;
  mutex.lock_shared();
  mutex.unlock();
}

CASE(unlocks_a_writers_lock_as_a_reader, "misuse") {
  std::shared_timed_mutex mutex;
  mutex.lock();
  mutex.unlock_shared();
}

CASE(call_once_retries_after_a_throw, "verified") {
  std::once_flag once;
  int attempts = 0;
  twice([&] {
    try {
      std::call_once(once, [&] {
        if (++attempts == 1) throw std::runtime_error("not yet");
      });
      assert(attempts == 2);
    } catch (const std::runtime_error&) {
    }
  });
  assert(attempts == 2);
}

CASE(mutex_ends_while_locked, "misuse") {
  std::mutex mutex;
  together([&] { mutex.lock(); });
}

CASE(owner_is_deleted_under_its_lock, "misuse") {
  struct Owner {
    std::shared_mutex mutex;
    std::vector<int> items;
  };
  auto owner = std::make_unique<Owner>();
  owner->mutex.lock_shared();
}

CASE(c_mutex_is_abandoned_while_locked, "verified") {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
}

// The impatient thread takes the only notification, and is told that it has timed out.
template <class Clock>
void swallow_a_notification() {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  together(
      [&] {
        std::unique_lock lock(mutex);
        if (ready || changed.wait_until(lock, Clock::now() + 50ms) == std::cv_status::no_timeout)
          changed.notify_one();
      },
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return ready; });
      },
      [&] {
        const std::lock_guard lock(mutex);
        ready = true;
        changed.notify_one();
      });
}
CASE(steady_timeout_swallows_a_notification, "deadlock") {
  swallow_a_notification<std::chrono::steady_clock>();
}
CASE(system_timeout_swallows_a_notification, "deadlock") {
  swallow_a_notification<std::chrono::system_clock>();
}

namespace {

template <class Condition = std::condition_variable>
struct Event {
  std::mutex mutex;
  Condition changed;
  bool happened = false;

  void set() {
    {
      const std::lock_guard lock(mutex);
      happened = true;
    }
    changed.notify_one();
  }

  void set_under_the_lock() {
    const std::lock_guard lock(mutex);
    happened = true;
    changed.notify_one();
  }

  void wait() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return happened; });
  }

  bool wait_for(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, patience, [this] { return happened; });
  }
};

void destroy_after_waiting(void (Event<>::*set)()) {
  auto event = std::make_unique<Event<>>();
  std::thread setter(set, event.get());
  event->wait();
  event.reset();
  setter.join();
}

}  // namespace

CASE(notifies_a_destroyed_event, "@(use-after-free|data-race|misuse)") {
  destroy_after_waiting(&Event<>::set);
}

CASE(notifies_under_the_lock, "verified") { destroy_after_waiting(&Event<>::set_under_the_lock); }

CASE(condition_variable_any, "verified") {
  Event<std::condition_variable_any> event;
  together([&] { event.wait(); }, [&] { event.set(); });
}

CASE(stop_token_ends_a_wait, "verified") {
  Event<std::condition_variable_any> event;
  const std::jthread waiter([&](const std::stop_token& token) {
    std::unique_lock lock(event.mutex);
    assert(!event.changed.wait(lock, token, [&] { return event.happened; }));
  });
}

CASE(stop_token_wakes_no_plain_wait, "deadlock") {
  Event event;
  const std::jthread waiter([&](const std::stop_token& token) {
    std::unique_lock lock(event.mutex);
    event.changed.wait(lock, [&] { return token.stop_requested(); });
  });
}

CASE(wait_for_can_time_out, "assertion") {
  Event event;
  together([&] { assert(event.wait_for(500ms)); }, [&] { event.set(); });
}

CASE(distant_deadline_only_guards, "verified") {
  Event event;
  together([&] { assert(event.wait_for(1h)); }, [&] { event.set(); });
}

CASE(wait_for_can_succeed, "assertion") {
  Event event;
  together([&] { assert(!event.wait_for(1s)); }, [&] { event.set(); });
}

CASE(wait_for_ends_alone, "verified") { assert(!Event().wait_for(1h)); }

CASE(wait_for_in_a_loop, "verified") {
  Event event;
  together(
      [&] {
        while (!event.wait_for(1s)) {
        }
      },
      [&] { event.set(); });
}

namespace {

// The pool that most people write first.
class Pool {
 public:
  Pool(int workers, bool drains) : drains_(drains) {
    for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { work(); });
  }

  ~Pool() {
    post(nullptr);
    for (std::thread& worker : workers_) worker.join();
  }

  void post(const std::function<void()>& task) {
    const std::lock_guard lock(mutex_);
    stopping_ = !task;
    if (task) tasks_.push_back(task);
    changed_.notify_all();
  }

 private:
  void work() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
      if (tasks_.empty() || (stopping_ && !drains_)) return;
      const auto task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  bool drains_;
  bool stopping_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> workers_;
};

void run_three_tasks(bool drains) {
  std::array<int, 3> runs{};
  {
    Pool pool(2, drains);
    for (int& count : runs) pool.post([&count] { ++count; });
  }
  assert((runs == std::array{1, 1, 1}));
}

}  // namespace

CASE(pool_that_drains, "verified") { run_three_tasks(true); }
CASE(pool_that_drops, "assertion") { run_three_tasks(false); }

CASE(tasks_share_a_counter, "data-race") {
  int count = 0;
  Pool pool(2, true);
  for (int i = 0; i < 2; ++i) pool.post([&] { ++count; });
}

LARGE_CASE(pool_at_a_demo_size) {
  std::atomic<int> count = 0;
  {
    Pool pool(8, true);
    for (int i = 0; i < 100; ++i) pool.post([&] { ++count; });
  }
  assert(count == 100);
}

CASE(takes_a_shared_lock_twice, "misuse") {
  std::shared_mutex mutex;
  const std::shared_lock outer(mutex);
  const std::shared_lock inner(mutex);
}
