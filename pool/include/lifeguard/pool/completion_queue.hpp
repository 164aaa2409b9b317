// Hands futures back in the order in which they become ready.
//
//   lifeguard::CompletionQueue<Page> pages;
//   for (const Url& url : urls) pages.add(pool.submit(fetch, url));
//   while (auto page = pages.next()) show(page->get());
//
// One thread at a time may use it. Futures that are ready when added count as finishing then.
#pragma once

#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "lifeguard/pool/future.hpp"

namespace lifeguard {

template <typename T>
class CompletionQueue {
 public:
  CompletionQueue() = default;
  CompletionQueue(const CompletionQueue&) = delete;
  CompletionQueue& operator=(const CompletionQueue&) = delete;

  // Does not wait for the tasks.
  ~CompletionQueue() {
    if (process_.is_inherited()) return;
    std::unique_lock lock(mutex_);
    for (Entries* entries : {&untried_, &started_}) {
      entries->remove_if([](Entry& entry) { return entry.job().stop_listening(); });
    }
    // What remains has just finished, and its worker is on the way here.
    while (!untried_.empty() || !started_.empty()) sleep(lock, detail::never);
  }

  void add(Future<T> future) {
    detail::Job& job = detail::Access::job_of(future);
    const std::lock_guard lock(mutex_);
    const auto entry = untried_.emplace(untried_.end(), *this, std::move(future));
    entry->position = entry;
    if (!job.listen(*entry)) move(*entry, ready_);
  }

  // Waits for a future to be ready. Returns nothing once all have been handed back. On a worker, it
  // runs one of the tasks itself if none is ready, so the caller counts as depending on them all.
  std::optional<Future<T>> next() {
    std::unique_lock lock(mutex_);
    while (ready_.empty() && !untried_.empty() &&
           detail::Inside::any(untried_.front().job().place().id())) {
      detail::Job& job = untried_.front().job();
      move(untried_.front(), started_);
      lock.unlock();
      detail::help(job);
      lock.lock();
    }
    return take(lock, detail::never);
  }

  // Also returns nothing after the timeout; size() tells which. It never runs a task.
  std::optional<Future<T>> next_for(detail::Timeout timeout) {
    std::unique_lock lock(mutex_);
    return take(lock, detail::deadline_after(timeout));
  }

  // How many futures have not been handed back.
  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return untried_.size() + started_.size() + ready_.size();
  }

 private:
  struct Entry;
  using Entries = std::list<Entry>;
  using Lock = std::unique_lock<detail::Mutex>;

  struct Entry final : detail::JobListener {
    Entry(CompletionQueue& owner, Future<T> added)
        : queue(owner), future(std::move(added)), list(&owner.untried_) {}

    detail::Job& job() { return detail::Access::job_of(future); }

    detail::Job* job_finished(detail::Worker* /*free_worker*/) noexcept override {
      queue.finished(*this);
      return nullptr;
    }

    CompletionQueue& queue;
    Future<T> future;
    Entries* list;
    typename Entries::iterator position;
  };

  static void move(Entry& entry, Entries& to) {
    to.splice(to.end(), *std::exchange(entry.list, &to), entry.position);
  }

  void finished(Entry& entry) noexcept {
    const std::lock_guard lock(mutex_);
    move(entry, ready_);
    awaiting_.wake_all();
  }

  void sleep(Lock& lock, detail::Deadline deadline) {
    awaiting_.wait(lock, deadline, false);
    lock.lock();
  }

  std::optional<Future<T>> take(Lock& lock, detail::Deadline deadline) {
    process_.refuse_if_inherited();
    if (ready_.empty() && !(untried_.empty() && started_.empty())) sleep(lock, deadline);
    if (ready_.empty()) return std::nullopt;
    Future<T> future = std::move(ready_.front().future);
    ready_.pop_front();
    return future;
  }

  const detail::PoolId process_ = detail::PoolId::of(nullptr);
  mutable detail::Mutex mutex_;  // Guards the rest.
  Entries untried_;              // Not ready, and next() has not tried to run them.
  Entries started_;
  Entries ready_;
  detail::WaitList awaiting_;
};

}  // namespace lifeguard
