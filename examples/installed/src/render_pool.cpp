#include <farm/render_pool.hpp>

namespace farm {

RenderPool::RenderPool(unsigned threads) {
  while (threads_.size() < threads) threads_.emplace_back(&RenderPool::serve, this);
}

RenderPool::~RenderPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void RenderPool::addJob(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push(std::move(job));
  changed_.notify_one();
}

void RenderPool::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop();
    lock.unlock();
    job();
  }
}

}  // namespace farm
