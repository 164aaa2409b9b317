// A mutex that its owner takes all the time, and other threads seldom.
//
// While no rival comes, the owner takes it with plain stores, which halves the cost of a fork. It
// is Dekker's protocol: the owner announces that it is inside and then looks at the bias, while a
// rival revokes the bias and then looks for the owner. Each needs a fence in between, and the rival
// pays for both, with a system call. So the owner must earn the bias again, by many turns in a row.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "lifeguard/pool/detail/os.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

// One thread at a time may call itself the owner. Anybody may call itself a rival.
enum class Caller : bool { rival, owner };

class BiasedMutex {
 public:
  // Revoking interrupts each of these threads.
  explicit BiasedMutex(std::size_t threads = 1) : price_(tuning.bias_after * threads) {}

 private:
  friend class BiasedLock;

  // False means that the owner must lock the mutex like anybody else.
  [[gnu::always_inline]] bool enter() {
    if (!biased_) return false;
    announce(1);
    if (biased_) return true;
    leave();
    return false;
  }

  [[gnu::always_inline]] void leave() {
    announce(0);
    if (!biased_) inside_.wake_all();
  }

  [[gnu::always_inline]] void announce(std::uint32_t is_inside) {
    inside_.word.store(is_inside, std::memory_order_release);
    // The same store serves as the fence, since ThreadSanitizer knows no bare one.
    if (tuning.owner_fences_itself) inside_.word = is_inside;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  [[gnu::noinline]] void lock(Caller caller) {
    mutex_.lock();
    if (caller == Caller::owner) {
      if (++turns_ >= price_ && (tuning.owner_fences_itself || can_fence_others)) biased_ = true;
      return;
    }
    turns_ = 0;
    if (!biased_) return;
    biased_ = false;
    if (!tuning.owner_fences_itself) fence_others();
    while (inside_.word != 0) inside_.wait(1, never);
  }

  LightMutex mutex_;
  std::atomic<bool> biased_{false};  // Changed under mutex_.
  Futex inside_;
  std::size_t turns_ = 0;  // The owner's, since a rival's. Guarded by mutex_.
  const std::size_t price_;
};

class BiasedLock {
 public:
  [[gnu::always_inline]] BiasedLock(BiasedMutex& mutex, Caller caller)
      : mutex_(mutex), by_bias_(caller == Caller::owner && mutex.enter()) {
    if (!by_bias_) mutex_.lock(caller);
  }
  BiasedLock(const BiasedLock&) = delete;
  BiasedLock& operator=(const BiasedLock&) = delete;
  [[gnu::always_inline]] ~BiasedLock() { by_bias_ ? mutex_.leave() : mutex_.mutex_.unlock(); }

 private:
  BiasedMutex& mutex_;
  const bool by_bias_;
};

}  // namespace lifeguard::detail
