// A pool of std::function, with two workers and two tasks.
#include <array>
#include <cassert>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

class Pool {
 public:
  explicit Pool(int workers) {
    for (int i = 0; i < workers; ++i) {
      workers_.emplace_back([this] {
        while (const auto task = take()) task();
      });
    }
  }

  ~Pool() {
    change([this] { closed_ = true; });
    not_empty_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void post(std::function<void()> task) {
    change([&] { tasks_.push(std::move(task)); });
    not_empty_.notify_one();
  }

 private:
  void change(auto action) {
    const std::lock_guard lock(mutex_);
    action();
  }

  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [this] { return closed_ || !tasks_.empty(); });
    if (tasks_.empty()) return nullptr;
    auto task = std::move(tasks_.front());
    tasks_.pop();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::queue<std::function<void()>> tasks_;
  bool closed_ = false;
  std::vector<std::thread> workers_;
};

int main() {
  std::array<int, 2> runs{};
  {
    Pool pool(2);
    for (int& count : runs) pool.post([&count] { ++count; });
  }
  assert(runs[0] == 1 && runs[1] == 1);
}
