// A thread pool for reading: one mutex, two condition variables and a queue.
//
//   lifeguard::SimplePool pool(4);
//   pool.post([] { ... });                        // No result.
//   int n = pool.submit([] { return 1; }).get();  // Safe from inside a task too.
//   pool.wait();                                  // The pool stays usable.
//
// Every accepted task runs exactly once, on a worker. The pool only moves forward:
//
//   running    accepts tasks and runs them
//   stopping   refuses tasks; the workers drain the queue    after shutdown() begins
//   stopped    every worker has been joined                  after shutdown() returns
//
// SimpleSteps holds the algorithm, one function a step. To see what a step is for, derive from it,
// replace that step, and check BasicSimplePool<YourSteps>.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "simple_future.hpp"

namespace lifeguard {

struct SimpleState {
  using Task = std::function<void()>;

  std::mutex mutex;                    // Guards the next four fields.
  std::deque<Task> queue;              // Accepted, and not yet taken by a worker.
  std::size_t unfinished = 0;          // Queued or running.
  std::size_t failed = 0;              // Posted tasks that threw.
  bool stopping = false;               // Set once, by stop().
  std::condition_variable work_ready;  // For workers: a task was queued, or the pool is stopping.
  std::condition_variable all_done;    // For wait(): unfinished has reached zero.
  std::vector<std::thread> workers;    // Used only by the thread that starts and stops the pool.

  // The pool that the calling thread works for, if any.
  static inline thread_local const SimpleState* employer = nullptr;
};

// The steps call each other through Steps, the class derived from this one.
template <class Steps>
struct SimpleSteps {
  using Task = SimpleState::Task;

  static void start(SimpleState& pool, std::size_t workers) {
    pool.workers.reserve(workers);
    while (pool.workers.size() < workers) {
      pool.workers.emplace_back([&pool] {
        SimpleState::employer = &pool;
        Steps::work(pool);
      });
    }
  }

  static bool accept(SimpleState& pool, Task task) {
    const std::lock_guard lock(pool.mutex);
    // Tested before taking the lock, the last worker could leave between the test and the push.
    if (pool.stopping) return false;
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }

  static void work(SimpleState& pool) {
    while (Task task = Steps::take(pool)) {
      Steps::run(pool, task);
      task = nullptr;  // Whoever is waiting may free what the task has captured.
      Steps::finish(pool);
    }
  }

  // Returns an empty task when the worker should leave.
  static Task take(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    // A loop, because another worker may take the task between the notification and this lock.
    while (pool.queue.empty() && !pool.stopping) pool.work_ready.wait(lock);
    if (pool.queue.empty()) return nullptr;
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }

  // Catching around the loop in work() instead would cost one worker for each exception.
  static void run(SimpleState& pool, Task& task) {
    try {
      task();
    } catch (...) {
      const std::lock_guard lock(pool.mutex);
      ++pool.failed;
    }
  }

  static void finish(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    // All, because several threads may be in wait().
    if (--pool.unfinished == 0) pool.all_done.notify_all();
  }

  // An empty queue is not enough: the last task may have been taken and still be running.
  static void wait(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    while (pool.unfinished != 0) pool.all_done.wait(lock);
  }

  // If every worker slept here, none would be left to run the tasks that they are waiting for. So
  // a worker runs that very task, unless another has started it. Any other task from the queue
  // might itself wait for the one that is suspended beneath it.
  static void await(SimpleJob& job, bool on_worker) {
    if (on_worker) job.run_unless_started();
    job.wait();
  }

  static void stop(SimpleState& pool) {
    // Without the lock, a worker that has just read `stopping` would sleep after the notification.
    const std::lock_guard lock(pool.mutex);
    pool.stopping = true;
    pool.work_ready.notify_all();
  }

  static void join(SimpleState& pool) {
    for (std::thread& worker : pool.workers) worker.join();
    pool.workers.clear();
  }
};

template <class Steps>
class BasicSimplePool {
 public:
  template <class Value>
  class Future {
   public:
    // Returns the task's result or throws its exception. Call it once; the pool may be gone.
    Value get() {
      Steps::await(*job_, SimpleState::employer == pool_);
      return job_->take();
    }

   private:
    friend BasicSimplePool;
    Future(std::shared_ptr<SimpleResult<Value>> job, const SimpleState* pool)
        : job_(std::move(job)), pool_(pool) {}

    std::shared_ptr<SimpleResult<Value>> job_;
    const SimpleState* pool_;  // Only compared.
  };

  explicit BasicSimplePool(std::size_t workers) {
    if (workers == 0) throw std::invalid_argument("a pool needs at least one worker");
    try {
      Steps::start(state_, workers);
    } catch (...) {
      shutdown();
      throw;
    }
  }

  BasicSimplePool(const BasicSimplePool&) = delete;
  BasicSimplePool& operator=(const BasicSimplePool&) = delete;

  // No other thread, apart from the pool's own tasks, may still be using the pool.
  ~BasicSimplePool() { stop_and_join(); }

  // Returns false, and never runs the task, once shutdown has begun.
  bool post(SimpleState::Task task) {
    if (!task) throw std::invalid_argument("the task is empty");
    return Steps::accept(state_, std::move(task));
  }

  // Throws std::runtime_error once shutdown has begun.
  template <class Function, class Value = std::decay_t<std::invoke_result_t<Function&>>>
  Future<Value> submit(Function function) {
    auto job = std::make_shared<SimpleCall<Function, Value>>(std::move(function));
    if (!post([job] { job->run_unless_started(); })) {
      throw std::runtime_error("the pool is shutting down");
    }
    return {std::move(job), &state_};
  }

  // Returns when every accepted task has finished.
  void wait() {
    refuse_own_worker();
    Steps::wait(state_);
  }

  // Refuses new tasks, runs the accepted ones and joins the workers. Other threads may submit or
  // wait meanwhile, but only one may shut down.
  void shutdown() {
    refuse_own_worker();
    stop_and_join();
  }

  // How many posted tasks have thrown.
  std::size_t failed_tasks() {
    const std::lock_guard lock(state_.mutex);
    return state_.failed;
  }

 private:
  void stop_and_join() {
    Steps::stop(state_);
    Steps::join(state_);
  }

  void refuse_own_worker() const {
    if (SimpleState::employer == &state_) throw std::logic_error("a task would wait for itself");
  }

  SimpleState state_;
};

struct CorrectSteps : SimpleSteps<CorrectSteps> {};
using SimplePool = BasicSimplePool<CorrectSteps>;

}  // namespace lifeguard
