// The tasks of one TaskGroup.
//
// A member stays in the list until somebody sees that it has finished, so a worker that runs one
// touches nothing that the group's other tasks touch.
//
// A group that a task has made usually gets its members from that task, which then fetches most of
// them back. So the list shares the lock of that task's lane, its home, and one critical section
// serves both.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/lane.hpp"
#include "lifeguard/pool/detail/member.hpp"
#include "lifeguard/pool/detail/slab.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

class Members {
 public:
  // A member that a waiter holds, so that it is not freed.
  struct Hold {
    Member* member = nullptr;
    bool fetched = false;  // It is out of the lane, and the waiter must execute it.
    bool errors = false;   // All members have finished, and there are failures to take.
  };

  explicit Members(Lane* home)
      : home_(home), mutex_(home != nullptr ? home->mutex() : own_mutex_) {}
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  // True if there is neither a member nor a failure. The group's destructor may ask with no lock:
  // only members can use the group then, and while there is one, nobody writes the answer.
  [[nodiscard]] bool is_settled() const { return settled_; }

  void* allocate(std::size_t size, std::size_t alignment) {
    const BiasedLock lock(mutex_, Caller::rival);
    return slabs_.allocate(size, alignment);
  }

  void add(Member& member) {
    const BiasedLock lock(mutex_, Caller::rival);
    add_under_lock(member);
  }

  void add_under_lock(Member& member) {
    if (settled_) settled_ = false;
    member.number = added_++;
    member.next = std::exchange(newest_, &member);
    if (++size_ >= sweep_at_) sweep();
  }

  // Moves the hold on to the newest member that has not finished. False means that all have. With
  // `fetch`, which is for the home's owner, that member is taken out of the home lane if it is
  // there.
  [[gnu::always_inline]] bool hold_next(Hold& hold, bool fetch) {
    const BiasedLock lock(mutex_, fetch ? Caller::owner : Caller::rival);
    if (hold.member != nullptr) end(hold);
    while (newest_ != nullptr && newest_->is_finished()) retire(newest_);
    if (newest_ == nullptr) {
      settle();
      hold = {.errors = failed_ != nullptr};
      return false;
    }
    ++newest_->holders;
    hold = {newest_, fetch && newest_->place().lane == home_ && home_->remove_under_lock(*newest_)};
    return true;
  }

  void let_go(Member& held) {
    const BiasedLock lock(mutex_, Caller::rival);
    release(held);
  }

  // The failures of the retired members, in order of posting. Each is given out once.
  [[gnu::cold]] std::vector<TaskFailure> take_failures() {
    const BiasedLock lock(mutex_, Caller::rival);
    std::vector<Member*> failed;
    for (Member* member = failed_; member != nullptr; member = member->next) {
      failed.push_back(member);
    }
    std::sort(failed.begin(), failed.end(),
              [](const Member* a, const Member* b) { return a->number < b->number; });
    std::vector<TaskFailure> failures;
    failures.reserve(failed.size());
    for (Member* member : failed) {
      try {
        member->take();
      } catch (...) {
        failures.push_back({std::current_exception(), member->where()});
      }
      release(*member);
    }
    failed_ = nullptr;
    settle();
    return failures;
  }

 private:
  void settle() {
    if (newest_ == nullptr && failed_ == nullptr) settled_ = true;
  }

  // A fetched member that nobody else holds is retired without being marked as finished.
  void end(const Hold& hold) {
    Member& member = *hold.member;
    if (!hold.fetched) return release(member);
    if (--member.holders == 1 && newest_ == &member) return retire(newest_);
    member.finish();
  }

  static void release(Member& member) {
    if (--member.holders == 0) delete &member;
  }

  // Unlinks the finished member that `link` points to.
  void retire(Member*& link) {
    Member& member = *std::exchange(link, link->next);
    --size_;
    if (!member.has_failed()) return release(member);
    member.next = std::exchange(failed_, &member);
  }

  // Keeps a group that nobody waits for from growing for ever, at a constant cost for each task.
  // While most members wait in the home lane, there is little to find.
  [[gnu::noinline]] void sweep() {
    const bool worthwhile = home_ == nullptr || home_->size_under_lock() * 2 < size_;
    for (Member** link = &newest_; worthwhile && *link != nullptr;) {
      if ((*link)->is_finished()) {
        retire(*link);
      } else {
        link = &(*link)->next;
      }
    }
    sweep_at_ = std::max(tuning.first_sweep, size_ * 2);
  }

  Lane* const home_;
  BiasedMutex own_mutex_;
  BiasedMutex& mutex_;  // Guards the rest.
  bool settled_ = true;
  Member* newest_ = nullptr;
  Member* failed_ = nullptr;
  std::size_t size_ = 0;
  std::size_t sweep_at_ = tuning.first_sweep;
  std::uint64_t added_ = 0;
  SlabSupply slabs_;
};

// A member of a group that has no home. Its poster is seldom a worker, and so has no spare blocks.
struct SlabMember : Member {
  using Member::Member;

  static void* operator new(std::size_t size, Members& members, std::size_t alignment) {
    return members.allocate(size, alignment);
  }
  static void operator delete(void* member, Members& /*members*/, std::size_t /*alignment*/) {
    Share::free(member);
  }
  static void operator delete(void* member) { Share::free(member); }
};

}  // namespace lifeguard::detail
