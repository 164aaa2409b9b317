// Asio's pool. Its destructor discards queued tasks; join() runs them.
#pragma once

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <functional>

class Adapter {
 public:
  explicit Adapter(int workers) : pool_(workers) {}

  void submit(std::function<void()> task) { asio::post(pool_, std::move(task)); }
  void shutdown() { pool_.join(); }

 private:
  asio::thread_pool pool_;
};
