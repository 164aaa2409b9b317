// Turns moves into a program. It writes only what any pool may expect of its callers:
//
// - Main alone pauses, resumes, resizes, shuts down and restarts. Any thread or task may submit.
// - Main never blocks for work that it is itself holding back, by a pause or a blocked task. That
//   includes a submit to a queue that may be full, and a resize that waits for the queue.
// - A task submits only where the queue has room, and waits only for its own child. If the
//   pool takes no part in that wait, a worker is left for the child.
// - A call is used in a way that a named scenario checks only if the pool has passed that scenario.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "models/contract/moves.hpp"

namespace lifeguard::contract {

class Builder {
 public:
  Builder(const Terms& terms, Setup setup, bool has_waiter)
      : terms_(terms),
        offer_(terms.offer),
        setup_(setup),
        program_(offer_, setup.workers, rules(has_waiter),
                 setup.tight ? tight_capacity : roomy_capacity),
        size_(setup.workers),
        room_(setup.tight ? std::min(offer_.room, 1) : offer_.room) {}

  // Returns false if the move is not allowed here.
  bool take(Move move) {
    const Move previous = std::exchange(last_, move);
    switch (move) {
      case Move::submit:
        return submit(is_idle() && terms_.holds("progress") ? Op::insist : Op::submit);
      case Move::submit_for_future:
        if (!offer_.futures || !terms_.holds("results")) return false;
        futures_.push_back(tasks_);
        return submit(Op::submit_for_future);
      case Move::try_submit:
        return offer_.attempts && submit(Op::try_submit);
      case Move::wait:
        return previous != move && wait();
      case Move::task_throws:
        return make_task_throw(previous);
      case Move::child_throws:
        return has_child(previous) && make_throw(tasks_ - 1, previous == Move::submit_waiter);
      case Move::child_submits:
        return previous == Move::submit_parent && add_grandchild();
      case Move::restart:
        return restart();
      default:
        return !ended_ && (move >= Move::submit_parent ? take_nested(move) : take_own(move));
    }
  }

  std::string finish() {
    if (setup_.ending != Ending::at_once) {
      if (ended_) return "";
      settle();
      if (setup_.ending == Ending::examined) examine();
      return program_.end();
    }
    release();
    if (paused_ && threads_ > 0 && !ended_) resume();
    return may_end() ? program_.end() : "";
  }

 private:
  [[nodiscard]] int rules(bool has_waiter) const {
    // A pool may start a spare worker beside one that waits for a result.
    const bool is_bounded = offer_.knows_size && !has_waiter && terms_.holds("bound") &&
                            terms_.holds("full-queue") && terms_.holds("burst");
    const bool drains_paused = offer_.pause && terms_.holds("paused-shutdown");
    return (is_bounded ? rule::bound : 0) | (drains_paused ? rule::paused_drain : 0);
  }

  bool take_own(Move move) {
    switch (move) {
      case Move::await_all:
        return !pending_.empty() && is_moving() && await_all();
      case Move::get:
        if (futures_.empty() || !is_moving()) return false;
        add(Op::get, futures_.back());
        std::erase(pending_, futures_.back());
        futures_.pop_back();
        return true;
      case Move::pause:
        if (!offer_.pause || !terms_.holds("pause") || !may_stop_workers()) return false;
        if (paused_ && (!offer_.pause_repeats || std::exchange(paused_twice_, true))) return false;
        paused_ = true;
        return add(Op::pause);
      case Move::resume:
        return paused_ && resume();
      case Move::resize_to_one:
        return resize(1);
      case Move::grow:
        return may_grow() && resize(size_ + 1);
      case Move::shrink:
        return size_ > 2 && resize(size_ - 1);
      default:
        return shut_down();
    }
  }

  // The moves in which a task or another thread takes part.
  bool take_nested(Move move) {
    const int next = tasks_;
    switch (move) {
      case Move::submit_parent:
        return terms_.holds("children") && submit_parent({{Op::submit, next + 1}});
      case Move::submit_waiter:
        if (!offer_.futures || !terms_.holds("children") || !terms_.holds("nested-waits") ||
            is_stalled() || std::exchange(has_waiter_, true)) {
          return false;
        }
        return submit_parent({{Op::submit_for_future, next + 1}, {Op::get, next + 1}});
      case Move::submit_awaiter:
        if (!conserves_work() || size_ < 2 || !terms_.holds("children") || is_stalled() ||
            std::exchange(has_waiter_, true)) {
          return false;
        }
        awaited_child_ = next + 1;
        return submit_parent({{Op::submit, next + 1}, {Op::await, next + 1}});
      case Move::grow_while_busy:
        return grow_while_busy();
      case Move::submit_thrower:
        return make_throw(next, false) && submit(Op::submit);
      case Move::submit_blocker:
        if (!conserves_work() || has_waiter_ || std::ssize(blocked_) + 1 >= size_) return false;
        if (!submit(Op::submit)) return false;
        program_.task(next, {{Op::block}});
        pending_.pop_back();
        blocked_.push_back(next);
        return true;
      case Move::release:
        return !blocked_.empty() && release();
      case Move::other_submits:
        return fork(1, false);
      case Move::other_waits:
        return fork(0, true);
      case Move::other_submits_and_waits:
        return fork(1, true);
      default:
        return setup_.tight && fork(tight_capacity + 1, false);
    }
  }

  bool add(Op op, int number = 0) {
    program_.add(op, number);
    return true;
  }

  [[nodiscard]] int unfinished() const {
    return static_cast<int>(pending_.size() + blocked_.size() + elsewhere_.size());
  }
  [[nodiscard]] bool is_stalled() const { return paused_ || !blocked_.empty(); }
  [[nodiscard]] bool is_moving() const { return !paused_ && std::ssize(blocked_) < size_; }
  [[nodiscard]] bool is_idle() const { return unfinished() == 0 && !paused_ && !ended_; }
  [[nodiscard]] bool may_stop_workers() const { return blocked_.empty() && !has_waiter_; }
  [[nodiscard]] bool conserves_work() const {
    return offer_.knows_size && terms_.holds("parallel");
  }
  [[nodiscard]] bool takes_late_submits() const {
    return !offer_.late_submit_is_undefined && terms_.holds("late-submit") &&
           terms_.holds("shutdown-race");
  }

  [[nodiscard]] bool may_grow() const {
    return size_ <
           (offer_.chooses_size ? std::max({2, offer_.workers, setup_.workers}) : offer_.workers);
  }

  // Idle workers may leave as the pool ends, and a pool may count its pauses.
  [[nodiscard]] bool may_end() const {
    if (awaited_child_ >= 0 || paused_twice_) return false;
    if (paused_ && !terms_.holds("paused-shutdown") &&
        !terms_.excused.contains("paused-shutdown")) {
      return false;
    }
    return !(has_parent_ && !terms_.holds("drain")) && !(has_waiter_ && offer_.drops);
  }

  bool submit(Op route) {
    if (ended_ && !takes_late_submits()) return false;
    const bool needs_room = has_parent_ || (is_stalled() && route != Op::try_submit);
    if (needs_room && unfinished() >= room_) return false;
    pending_.push_back(tasks_);
    return add(route, tasks_++);
  }

  bool submit_parent(const Program& script) {
    has_parent_ = true;
    program_.task(tasks_, script);
    if (!submit(Op::submit)) return false;
    pending_.push_back(tasks_++);
    return unfinished() <= room_;
  }

  static bool has_child(Move move) {
    return move == Move::submit_parent || move == Move::submit_waiter ||
           move == Move::submit_awaiter;
  }

  bool make_task_throw(Move submitted) {
    if (has_child(submitted)) return make_throw(tasks_ - 2, false);
    const bool has_future = submitted == Move::submit_for_future;
    return (has_future || submitted == Move::try_submit || submitted == Move::submit_blocker) &&
           make_throw(tasks_ - 1, has_future);
  }

  bool make_throw(int task, bool has_future) {
    program_.task(task, {{Op::raise}});
    return !offer_.in_c && terms_.holds("exceptions") &&
           (!has_future || terms_.holds("failed-results"));
  }

  // A wait that ignores later tasks would have to be repeated for each generation.
  bool add_grandchild() {
    program_.task(tasks_ - 1, {{Op::submit, tasks_}});
    pending_.push_back(tasks_++);
    return !offer_.wait_ignores_later_tasks && unfinished() <= room_;
  }

  bool fork(int submits, bool waits) {
    if (threads_ == 2 || (submits > 0 && !terms_.holds("submitters"))) return false;
    if (waits && !(offer_.wait && terms_.holds("waiters") && terms_.holds("wait"))) return false;
    Program script;
    for (int count = 0; count < submits; ++count) {
      elsewhere_.push_back(tasks_);
      script.push_back({Op::submit, tasks_++});
    }
    if (waits) script.push_back({Op::wait});
    program_.fork(++threads_, script);
    return !has_parent_ || unfinished() <= room_;
  }

  bool await_all() {
    for (const int task : pending_) {
      if (task != awaited_child_) add(Op::await, task);
    }
    forget_pending();
    return true;
  }

  void forget_pending() {
    pending_.clear();
    has_parent_ = has_waiter_ = false;
    awaited_child_ = -1;
  }

  bool wait() {
    if (!offer_.wait || !terms_.holds("wait") || !terms_.holds("reuse") || !blocked_.empty())
      return false;
    if (ended_ && offer_.is_dead_after_shutdown) return false;
    // It must return, and covers nothing.
    if (paused_)
      return offer_.waits_while_paused && !ended_ && unfinished() <= room_ && add(Op::wait);
    if (has_parent_ && offer_.wait_ignores_later_tasks) add(Op::wait);
    forget_pending();
    return add(Op::wait);
  }

  bool release() {
    for (const int task : blocked_) {
      add(Op::release, task);
      pending_.push_back(task);
    }
    blocked_.clear();
    return true;
  }

  bool resume() {
    paused_ = false;
    if (std::exchange(paused_twice_, false)) add(Op::resume);
    return add(Op::resume);
  }

  bool resize(int size) {
    if (!offer_.resize || !terms_.holds("resize") || !may_stop_workers()) return false;
    if (size < size_ && !terms_.holds("shrink")) return false;
    // A pool that sizes itself by the machine may not grow past it.
    if (!offer_.chooses_size && size > offer_.workers) return false;
    if (paused_ && offer_.resize_drains && unfinished() > 0) return false;
    size_ = size;
    was_resized_ = true;
    return add(Op::resize, size);
  }

  void hold_workers(int count) {
    while (std::ssize(blocked_) < count) {
      program_.task(tasks_, {{Op::block}}).add(Op::submit, tasks_).add(Op::await_start, tasks_);
      blocked_.push_back(tasks_++);
    }
  }

  // The new worker alone can run the task that was queued.
  bool grow_while_busy() {
    if (!offer_.grows_at_once || !conserves_work() || !is_idle() || room_ < 1) return false;
    if (!may_grow() || !terms_.holds("resize") || !terms_.holds("shrink")) return false;
    hold_workers(size_);
    add(Op::submit, tasks_);
    pending_.push_back(tasks_++);
    was_resized_ = true;
    return add(Op::resize, ++size_);
  }

  bool shut_down() {
    if (!offer_.shutdown || !blocked_.empty() || !may_end()) return false;
    if (!elsewhere_.empty() && !takes_late_submits()) return false;
    if (threads_ > 0 && offer_.is_dead_after_shutdown) return false;
    ended_ = true;
    return add(Op::shutdown);
  }

  // Whether a pause, a new size or a dropped task outlives the shutdown is for the pool to say.
  bool restart() {
    if (!offer_.restart || !terms_.holds("restart") || paused_ || was_resized_ || offer_.drops)
      return false;
    if (ended_ && offer_.shutdown_repeats) add(Op::shutdown);
    if (!ended_ && !shut_down()) return false;
    for (int thread = 1; thread <= threads_; ++thread) add(Op::join, thread);
    forget_pending();
    elsewhere_.clear();
    futures_.clear();
    ended_ = false;
    return add(Op::restart, offer_.restart_takes_size ? size_ : 0);
  }

  void settle() {
    if (paused_) resume();
    await_all();
    release();
    for (int thread = 1; thread <= threads_; ++thread) add(Op::join, thread);
    pending_.insert(pending_.end(), elsewhere_.begin(), elsewhere_.end());
    elsewhere_.clear();
    await_all();
  }

  void examine() {
    if (conserves_work()) hold_workers(size_ - 1);
    program_.add(Op::submit, tasks_).add(Op::await, tasks_);
    ++tasks_;
    release();
    for (int count = 0; count <= size_; ++count) submit(Op::submit);
    if (!wait()) await_all();
  }

  const Terms& terms_;
  const Offer& offer_;
  Setup setup_;
  Writer program_;
  int size_;
  int room_;
  int tasks_ = 0;
  int threads_ = 0;
  Move last_ = Move::count;
  std::vector<int> pending_;    // Main's tasks and their children, which may not have finished.
  std::vector<int> blocked_;    // Those that wait for main to release them.
  std::vector<int> elsewhere_;  // Other threads' tasks.
  std::vector<int> futures_;
  bool has_parent_ = false;  // Among the pending.
  bool has_waiter_ = false;
  int awaited_child_ = -1;  // Its parent awaits it, so main does not.
  bool paused_ = false;
  bool paused_twice_ = false;
  bool was_resized_ = false;
  bool ended_ = false;
};

}  // namespace lifeguard::contract
