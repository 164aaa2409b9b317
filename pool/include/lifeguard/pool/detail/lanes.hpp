// The lanes that have ever been used. A pool whose tasks submit nothing has none, and pays nothing.
//
// A worker pushes to its lane without the queue's locks, and then reads thief_wanted(). A worker
// in search of a job sets that flag, and then looks in the lanes. So one of them sees the other.
//
// The caller holds the queue's back lock, except where noted.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "lifeguard/pool/detail/lane.hpp"

namespace lifeguard::detail {

class Lanes {
 public:
  void enlist(Lane& lane) { lanes_.push_back(&lane); }

  // With no lock. True means that whoever pushed a job should summon a worker for it.
  [[nodiscard]] bool thief_wanted() const { return thief_wanted_; }

  void set_thief_wanted(bool wanted) {
    if (!lanes_.empty() && wanted != last_set_) thief_wanted_ = last_set_ = wanted;
  }

  // The lanes take turns. Null if every lane is empty.
  Job* steal() {
    const std::size_t count = lanes_.size();
    for (std::size_t tried = 0; tried < count; ++tried) {
      const std::size_t index = (next_ + tried) % count;
      if (Job* job = lanes_[index]->steal(Caller::rival)) {
        next_ = (index + 1) % count;
        return job;
      }
    }
    return nullptr;
  }

  Job* steal_for(const Job& awaited) {
    for (Lane* lane : lanes_) {
      if (Job* job = lane->steal_for(awaited)) return job;
    }
    return nullptr;
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t jobs = 0;
    for (Lane* lane : lanes_) jobs += lane->size(Caller::rival);
    return jobs;
  }

  // Whether, since the last call, the parents have been fetching their children themselves, or
  // making them faster than thieves take them.
  bool parents_outpace_thieves() {
    std::size_t churn = 0;
    for (Lane* lane : lanes_) churn += lane->take_churn();
    return churn >= tuning.steal_window;
  }

  JobList close() {
    JobList removed;
    for (Lane* lane : lanes_) lane->close_into(removed);
    return removed;
  }

 private:
  std::vector<Lane*> lanes_;
  std::size_t next_ = 0;
  bool last_set_ = false;
  alignas(cache_line) std::atomic<bool> thief_wanted_{false};
};

}  // namespace lifeguard::detail
