// Eigen's pool, without the spinning that would make its search far larger.
#pragma once

#include <functional>
#include <unsupported/Eigen/CXX11/ThreadPool>

class Adapter {
 public:
  explicit Adapter(int workers) : pool_(workers, /*allow_spinning=*/false) {}

  void submit(std::function<void()> task) { pool_.Schedule(std::move(task)); }

 private:
  Eigen::ThreadPool pool_;
};
