#pragma once

#include <functional>

class ThreadPool {
 public:
  explicit ThreadPool(int /*workers*/) {}
  ~ThreadPool() { shutdown(); }

  bool post(std::function<void()> /*task*/) { return true; }

  void wait() {}

  void shutdown() {}
};
