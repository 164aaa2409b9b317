#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

namespace farm {

// The destructor runs the jobs that are still queued.
class RenderPool {
 public:
  explicit RenderPool(unsigned threads);
  ~RenderPool();

  void addJob(std::function<void()> job);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::queue<std::function<void()>> jobs_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace farm
