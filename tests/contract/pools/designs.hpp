// Correct pools of unusual design. None may raise an alarm.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace designs {

using Work = std::function<void()>;

class Core {
 protected:
  ~Core() = default;

  void hire(std::size_t count) {
    while (count-- > 0) threads_.emplace_back([this] { serve(); });
  }

  // The caller holds the lock.
  void append(Work work) {
    queue_.push_back(std::move(work));
    ++unfinished_;
    changed_.notify_all();
  }

  void put(Work work) {
    const std::lock_guard lock(mutex_);
    append(std::move(work));
  }

  void run_front(std::unique_lock<std::mutex>& lock) {
    Work work = std::move(queue_.front());
    queue_.pop_front();
    changed_.notify_all();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    --unfinished_;
    changed_.notify_all();
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
      if (queue_.empty()) return;
      run_front(lock);
    }
  }

  void dismiss() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
    std::vector<std::thread> leaving = std::move(threads_);
    lock.unlock();
    for (std::thread& thread : leaving) thread.join();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> queue_;
  std::vector<std::thread> threads_;
  int unfinished_ = 0;
  bool closed_ = false;
};

// Leaves one of the machine's cores free, whatever it is asked for.
class Modest : Core {
 public:
  explicit Modest(unsigned workers) {
    hire(std::min(workers, std::thread::hardware_concurrency() - 1));
  }
  ~Modest() { dismiss(); }

  void post(Work work) { put(std::move(work)); }
};

// The capacity comes first, and a full queue blocks.
class Blocking : Core {
 public:
  Blocking(std::size_t max_queued, std::size_t threads) : limit_(max_queued) { hire(threads); }
  ~Blocking() { close(); }

  bool addTask(Work work) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || queue_.size() < limit_; });
    if (!closed_) append(std::move(work));
    return !closed_;
  }

  void close() { dismiss(); }

 private:
  std::size_t limit_;
};

// The size is a template argument, a task takes a worker's number, and success is not zero.
template <std::size_t Threads>
class Refusing : Core {
 public:
  enum class Status { full, queued, closed };

  Refusing() { hire(Threads); }
  ~Refusing() { shutdown(); }

  Status try_push(const std::function<void(int)>& work) {
    const std::lock_guard lock(mutex_);
    if (closed_) return Status::closed;
    if (!queue_.empty()) return Status::full;
    append([work] { work(0); });
    return Status::queued;
  }

  void shutdown() { dismiss(); }
};

// Workers start on demand, and join() helps with the queue and leaves the pool usable.
class LazyHelping : Core {
 public:
  explicit LazyHelping(std::size_t n) : size_(n) {}
  ~LazyHelping() { dismiss(); }

  void hand_over(Work work) {
    const std::lock_guard lock(mutex_);
    if (threads_.size() < size_) hire(1);
    append(std::move(work));
  }

  void join() {
    std::unique_lock lock(mutex_);
    while (unfinished_ > 0) queue_.empty() ? changed_.wait(lock) : run_front(lock);
  }

 private:
  std::size_t size_;
};

// A future's destructor waits for its task.
class JoiningFutures : Core {
 public:
  template <class Value>
  struct Ticket {
    std::future<Value> future;

    explicit Ticket(std::future<Value> given) : future(std::move(given)) {}
    Ticket(Ticket&&) noexcept = default;
    ~Ticket() {
      if (future.valid()) future.wait();
    }
    Value get() { return future.get(); }
  };

  explicit JoiningFutures(int workers) { hire(workers); }
  ~JoiningFutures() { dismiss(); }

  template <class Value>
  Ticket<Value> async(std::function<Value()> function) {
    auto task = std::make_shared<std::packaged_task<Value()>>(std::move(function));
    Ticket<Value> ticket(task->get_future());
    put([task] { (*task)(); });
    return ticket;
  }
};

// A refusal shows only in a future's get(), and a resize is declined while there is work.
class Reticent : Core {
 public:
  struct Ticket {
    std::future<void> future;

    void get() { future.get(); }
  };

  explicit Reticent(int workers) : size_(workers) { hire(workers); }
  ~Reticent() { shutdown(); }

  Ticket submit(Work work) {
    auto task = std::make_shared<std::packaged_task<void()>>(std::move(work));
    const std::lock_guard lock(mutex_);
    if (!closed_) append([task] { (*task)(); });
    return {task->get_future()};
  }

  bool resize(int workers) {
    const std::lock_guard lock(mutex_);
    if (unfinished_ > 0 || workers < size_) return false;
    hire(workers - std::exchange(size_, workers));
    return true;
  }

  void shutdown() { dismiss(); }

 private:
  int size_;
};

// It must be started and stopped, and says nothing of a submit after that.
class TwoPhase : Core {
 public:
  void Start(int threads) { hire(threads); }
  void Submit(Work work) { put(std::move(work)); }
  void Stop() { dismiss(); }
};

// stop() discards the queue; the destructor alone runs it. Only the body of post() shows that a
// task takes a worker's number.
class Abrupt : Core {
 public:
  explicit Abrupt(int workers) { hire(workers); }
  ~Abrupt() { dismiss(); }

  template <class Function>
  void post(Function function) {
    put([function] { function(std::size_t{0}); });
  }

  void stop() {
    std::unique_lock lock(mutex_);
    queue_.clear();
    lock.unlock();
    dismiss();
  }
};

// It has room for two tasks, and a submit counts the rounds that it spins for more.
class Restless : Core {
 public:
  explicit Restless(int workers) { hire(workers); }
  ~Restless() { dismiss(); }

  void post(Work work) {
    std::unique_lock lock(mutex_);
    for (; queue_.size() >= 2; ++stalls_) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    lock.unlock();
    put(std::move(work));
  }

 private:
  long stalls_ = 0;
};

}  // namespace designs
