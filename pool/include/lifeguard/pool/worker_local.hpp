// One value for each worker, such as a scratch buffer, made when that worker first asks for it.
//
//   lifeguard::WorkerLocal<std::vector<char>> scratch(pool);
//   pool.post([&] { scratch.get().resize(4096); });
//
// It must outlive the tasks that use it. A thread that is not a worker, as under
// Overload::caller_runs, gets a value of its own too.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "lifeguard/thread_pool.hpp"

namespace lifeguard {

template <typename T>
class WorkerLocal {
 public:
  explicit WorkerLocal(
      const ThreadPool& pool, std::function<T()> make = [] { return T(); })
      : pool_(pool), make_(std::move(make)), of_workers_(pool.options().max_workers) {}

  T& get() {
    std::unique_ptr<Value>& slot = own_slot();
    if (!slot) slot = std::make_unique<Value>(make_);
    return slot->value;
  }

  // Visits the values made so far. Call it while no task uses them: after wait(), say.
  template <typename Visit>
  void for_each(Visit visit) {
    for (const auto& slot : of_workers_) {
      if (slot) visit(slot->value);
    }
    for (const auto& [thread, slot] : of_others_) {
      if (slot) visit(slot->value);
    }
  }

 private:
  struct alignas(detail::cache_line) Value {
    explicit Value(const std::function<T()>& make) : value(make()) {}
    T value;
  };

  std::unique_ptr<Value>& own_slot() {
    if (const auto worker = pool_.worker_index()) return of_workers_[*worker];
    const std::lock_guard lock(mutex_);
    return of_others_[std::this_thread::get_id()];
  }

  const ThreadPool& pool_;
  const std::function<T()> make_;
  std::vector<std::unique_ptr<Value>> of_workers_;
  std::mutex mutex_;
  std::map<std::thread::id, std::unique_ptr<Value>> of_others_;  // Guarded by mutex_.
};

}  // namespace lifeguard
