// Calls a function with a future once that is ready, on the thread that made it so. That thread is
// in the middle of other work, so the function must be brief and must not wait.
#pragma once

#include <memory>
#include <utility>

#include "lifeguard/pool/future.hpp"

namespace lifeguard::detail {

// Made before it is given the future, so that nothing can fail after that.
template <typename T, typename F>
class Callback final : public JobListener {
 public:
  explicit Callback(F function) : function_(std::move(function)) {}

  // The future must be valid. If it is ready already, the call happens here.
  static void attach(std::unique_ptr<Callback> callback, Future<T> future) {
    Job& job = Access::job_of(future);
    callback->future_ = std::move(future);
    Callback* const listener = callback.release();
    if (!job.listen(*listener)) listener->job_finished(nullptr);
  }

  Job* job_finished(Worker* /*free_worker*/) noexcept override {
    const std::unique_ptr<Callback> self(this);
    function_(std::move(future_));
    return nullptr;
  }

 private:
  F function_;
  Future<T> future_;
};

template <typename T, typename F>
void when_ready(Future<T>&& future, F function) {
  auto callback = std::make_unique<Callback<T, F>>(std::move(function));
  Callback<T, F>::attach(std::move(callback), std::move(future));
}

}  // namespace lifeguard::detail
