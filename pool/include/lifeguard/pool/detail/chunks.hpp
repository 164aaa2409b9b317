// Shares the chunks of a loop among workers.
//
// Each worker takes chunks from a stretch of its own, and then from the others'. So a loop that is
// run again finds its items in the cache of the core that had them before. Each worker first offers
// a job to one more, so a loop that ends before help comes has cost one job.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <new>
#include <utility>

#include "lifeguard/pool/detail/seat.hpp"
#include "lifeguard/thread_pool.hpp"

namespace lifeguard::detail {

// Equal parts of 0 to items - 1. They depend only on the two sizes, never on timing.
class Chunks {
 public:
  Chunks(std::uintmax_t items, std::size_t workers)
      : count_(count_for(items, workers)), size_(items / count_), longer_(items % count_) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] std::uintmax_t start_of(std::size_t chunk) const {
    return chunk * size_ + std::min<std::uintmax_t>(chunk, longer_);
  }

 private:
  // More chunks even out uneven items, but taking one may cost as much as hundreds of light items.
  static std::size_t count_for(std::uintmax_t items, std::size_t workers) {
    constexpr std::uintmax_t fewest_each = 8;
    constexpr std::uintmax_t most_each = 64;
    constexpr std::uintmax_t ample = 2048;
    const std::uintmax_t each = std::clamp(items / workers / ample, fewest_each, most_each);
    return static_cast<std::size_t>(std::clamp<std::uintmax_t>(items, 1, each * workers));
  }

  std::size_t count_;
  std::uintmax_t size_;
  std::uintmax_t longer_;  // This many chunks have one item more.
};

template <typename RunChunk>
class ChunkLoop {
 public:
  ChunkLoop(ThreadPool& pool, std::size_t count, const RunChunk& run_chunk, Where where)
      : pool_(pool),
        workers_(std::min(count, pool.options().max_workers)),
        stretch_count_(std::min(workers_, most_stretches)),
        run_chunk_(run_chunk),
        where_(where) {
    for (std::size_t index = 0; index < stretch_count_; ++index) {
      new (&stretches_[index])
          Stretch{count * index / stretch_count_, count * (index + 1) / stretch_count_};
    }
  }

  // Every chunk that began has ended by the time this returns or throws.
  void run() {
    Scheduler& scheduler = Access::scheduler_of(pool_);
    const auto start = [this] { take_part(0); };
    if (scheduler.own_worker() != nullptr) {
      start();
    } else if (!run_seated(scheduler, start)) {
      pool_.submit(start, where_).get();
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  // Further workers share them, because each worker ends by looking at every one.
  static constexpr std::size_t most_stretches = 8;

  struct alignas(cache_line) Stretch {
    std::atomic<std::size_t> next{0};
    std::size_t end = 0;
  };

  template <typename Start>
  static bool run_seated(Scheduler& pool, const Start& start) {
    const Scheduler::Seat seat(pool);
    if (seat.worker() != nullptr) start();
    return seat.worker() != nullptr;
  }

  // `rank` counts the workers that came before.
  void take_part(std::size_t rank) noexcept {
    bool wants_help = rank + 1 < workers_;
    Future<void> helper;
    for (std::size_t turn = rank; turn < rank + stretch_count_; ++turn) {
      const std::size_t index = turn % stretch_count_;
      Stretch& stretch = stretches_[index];
      for (std::size_t chunk = 0; (chunk = stretch.next.fetch_add(1)) < stretch.end;) {
        if (std::exchange(wants_help, false)) helper = offer(rank + 1);
        try {
          run_chunk_(chunk);
        } catch (...) {
          keep_error(index, chunk);
        }
      }
    }
    if (helper.valid()) helper.wait();
  }

  // A loop that can get no help goes on without.
  Future<void> offer(std::size_t rank) noexcept {
    Worker* const worker = Access::scheduler_of(pool_).own_worker();
    if (worker == nullptr) return {};  // Overload::caller_runs.
    try {
      return detail::fork(
          *worker, [this, rank] { take_part(rank); }, where_);
    } catch (const std::exception&) {
      return {};
    }
  }

  // Only later chunks are given up, so the earliest error is found.
  void keep_error(std::size_t stretch, std::size_t chunk) noexcept {
    for (; stretch < stretch_count_; ++stretch) stretches_[stretch].next = stretches_[stretch].end;
    const std::lock_guard lock(mutex_);
    if (error_ && failed_chunk_ < chunk) return;
    error_ = std::current_exception();
    failed_chunk_ = chunk;
  }

  ThreadPool& pool_;
  const std::size_t workers_;
  const std::size_t stretch_count_;
  const RunChunk& run_chunk_;
  const Where where_;
  LightMutex mutex_;
  std::exception_ptr error_;  // These two are guarded by mutex_.
  std::size_t failed_chunk_ = 0;
  std::array<Stretch, most_stretches> stretches_;
};

}  // namespace lifeguard::detail
