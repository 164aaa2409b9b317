// What a pool lets its callers do. The named scenarios and the generator write programs from this.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "models/contract/program.hpp"

namespace lifeguard::contract {

struct Offer {
  int workers = 2;  // The size to check, and the only one unless chooses_size.
  int tasks = 3;
  int backlog = 10;      // How many tasks `burst` lets pile up.
  int room = 8;          // How many may surely be queued without blocking.
  int blocks_after = 0;  // How many tasks a pool with one busy worker takes before a submit blocks.
  int most_workers = 0;  // If its source states a limit.
  bool chooses_size = true;
  bool knows_size = true;
  bool chooses_capacity = false;
  bool fills_when_tight = true;  // A few tasks fill its queue, if it is given the tight capacity.
  bool needs_power_of_two = false;
  bool in_c = false;
  bool is_global = false;
  bool futures = false;
  bool attempts = false;
  bool tracks_copies = false;
  bool wait = false;
  bool shutdown = false;
  bool resize = false;
  bool pause = false;
  bool drops = false;
  bool shutdown_is_optional = false;      // The destructor alone ends the pool too.
  bool late_submit_is_undefined = false;  // It must not be given a task once shutdown begins.
  bool is_dead_after_shutdown = false;    // Nor be called at all.
  bool wait_ignores_later_tasks = false;  // It covers those from before it began, and no children.
  bool waits_while_paused = false;        // Its wait ignores the tasks that a pause holds back.
  bool resize_drains = false;             // A resize waits for the queued tasks.
  bool grows_at_once = false;             // One to more workers does not wait for the running ones.
  bool pause_repeats = false;             // It may be paused twice, and then resumed twice.
  bool shutdown_repeats = false;          // It may be shut down twice in a row.
  bool is_controlled_by_any = false;      // Any thread may resize it or shut it down, at any time.
  bool restart = false;                   // It has a start, which may or may not work again.
  bool restart_takes_size = false;
  std::string failing_run{};          // One of long_runs(), if any fails.
  std::string pause_is_unmodelled{};  // Why, as when it sends signals.
};

// Puts a program together. The steps are main's unless they are given to a task or a thread.
class Writer {
 public:
  Writer(const Offer& offer, int workers, int rules = 0, int capacity = roomy_capacity)
      : steps_{{Op::workers, offer.chooses_size ? workers : offer.workers}} {
    if (capacity != roomy_capacity) add(Op::capacity, capacity);
    if (rules != 0) add(Op::rules, rules);
    add(Op::create);
  }

  [[nodiscard]] int workers() const { return steps_.front().number; }

  Writer& add(Op op, int number = 0) {
    // A pool that refused every task would otherwise break no rule.
    steps_.push_back({op == Op::submit && is_untouched() ? Op::insist : op, number});
    return *this;
  }

  // The step for each of the tasks from `first` up to `end`.
  Writer& each(Op op, int first, int end) {
    for (int task = first; task < end; ++task) add(op, task);
    return *this;
  }

  // Each of these tasks occupies a worker until it is released.
  Writer& hold(int first, int end) {
    for (int number = first; number < end; ++number)
      task(number, {{Op::block}}).add(Op::insist, number).add(Op::await_start, number);
    return *this;
  }

  // Adds to the steps that the task has already.
  Writer& task(int number, const Program& script) { return label({Op::task, number}, script); }

  Writer& fork(int thread, const Program& script) {
    return add(Op::fork, thread).label({Op::thread, thread}, script);
  }

  Writer& begin_with(Step step) {
    steps_.insert(steps_.begin() + 1, step);
    return *this;
  }

  // Leaves the pool as it is.
  [[nodiscard]] std::string text() const { return to_text(steps_) + to_text(scripts_); }

  std::string end() { return add(Op::end).text(); }

 private:
  // Whether the pool is as it was made, with all its threads.
  [[nodiscard]] bool is_untouched() const {
    const auto created = std::ranges::find(steps_, Step{Op::create});
    return created != steps_.end() &&
           std::all_of(created + 1, steps_.end(), [](Step step) { return step.op == Op::wait; }) &&
           !has_step(steps_, Op::failing_threads);
  }

  Writer& label(Step label, const Program& script) {
    const bool is_new = labels_.emplace(label.op, label.number).second;
    const auto start =
        is_new ? scripts_.insert(scripts_.end(), label) : std::ranges::find(scripts_, label);
    const auto end = std::ranges::find_if(start + 1, scripts_.end(), is_label, &Step::op);
    scripts_.insert(end, script.begin(), script.end());
    return *this;
  }

  Program steps_;
  Program scripts_;
  std::set<std::pair<Op, int>> labels_;
};

}  // namespace lifeguard::contract
