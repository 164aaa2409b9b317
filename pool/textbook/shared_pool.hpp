// A pool that one of its own tasks may destroy, as happens when tasks hold it by shared_ptr. Each
// worker shares the state, so the state outlives the pool for as long as a worker needs it.
#pragma once

#include <cstddef>
#include <memory>
#include <thread>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::textbook {

struct SharedSteps : SimpleSteps<SharedSteps> {
  static void join(SimpleState& pool) {
    for (std::thread& worker : pool.workers) {
      if (worker.get_id() == std::this_thread::get_id()) {
        worker.detach();  // It drains the queue and leaves once the destructor has returned.
      } else {
        worker.join();
      }
    }
  }
};

template <class Steps>
class BasicSharedPool {
 public:
  explicit BasicSharedPool(std::size_t workers) {
    while (state_->workers.size() < workers) {
      state_->workers.emplace_back([state = state_] { Steps::work(*state); });
    }
  }

  BasicSharedPool(const BasicSharedPool&) = delete;
  BasicSharedPool& operator=(const BasicSharedPool&) = delete;

  ~BasicSharedPool() {
    Steps::stop(*state_);
    Steps::join(*state_);
  }

  bool post(SimpleState::Task task) { return Steps::accept(*state_, std::move(task)); }

 private:
  std::shared_ptr<SimpleState> state_ = std::make_shared<SimpleState>();
};

using SharedPool = BasicSharedPool<SharedSteps>;

}  // namespace lifeguard::textbook
