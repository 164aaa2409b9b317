// Gives the C interface the shape that the contract's scenarios call.
#pragma once

#include <functional>
#include <memory>

#include "pool.h"

class Adapter {
 public:
  using Task = std::function<void()>;

  explicit Adapter(int workers) : pool_(pool_create(workers), pool_destroy) {}

  bool submit(Task task) {
    auto* boxed = new Task(std::move(task));
    if (pool_submit(pool_.get(), run, boxed) == 0) return true;
    delete boxed;
    return false;
  }

  void wait() { pool_wait(pool_.get()); }

 private:
  static void run(void* boxed) {
    const std::unique_ptr<Task> task(static_cast<Task*>(boxed));
    (*task)();
  }

  std::unique_ptr<pool, void (*)(pool*)> pool_;
};
