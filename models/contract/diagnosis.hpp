// Puts a deadlock, a livelock or std::terminate in the contract's words, from what each actor was
// doing. It runs when every thread has stopped, and returns if it has nothing to add.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#include "models/contract/actor.hpp"
#include "models/contract/history.hpp"

namespace lifeguard::contract {

struct Diagnosis {
  const Settings& settings;
  const History& history;
  const std::vector<Actor>& clients;  // Main comes first.
  const std::vector<Actor>& tasks;
  bool is_ending = false;
  bool is_paused = false;
  bool thread_may_fail = false;

  void name_termination() const {
    if (task_doing(Op::destroy) >= 0) {
      oracle::fail("self-join", "a task destroyed its pool, and that ended the process");
    }
    if (task_threw() && std::current_exception() != nullptr) {
      oracle::fail("escaped-exception", "an exception thrown by a task ended the process");
    }
  }

  void name_deadlock() const {
    const Step doing = clients.front().doing;
    const Actor& stuck = clients[doing.op == Op::join ? doing.number : 0];
    name_stuck_task(stuck);
    if (waits_for_work(stuck) || stuck.doing.op == Op::end) name_task_left_queued(stuck);
    name_stuck_call(stuck);
  }

 private:
  static bool waits_for_work(const Actor& actor) {
    const Op op = actor.doing.op;
    return op == Op::await || op == Op::await_start || op == Op::wait || op == Op::get;
  }

  [[nodiscard]] int task_doing(Op op) const {
    for (const Actor& task : tasks) {
      if (task.doing.op == op) return task.task;
    }
    return -1;
  }

  [[nodiscard]] bool task_threw() const {
    return std::ranges::any_of(history.tasks(), &TaskRecord::threw);
  }

  [[nodiscard]] int first_queued() const {
    const auto& records = history.tasks();
    const auto queued = std::ranges::find_if(records, [](const TaskRecord& record) {
      return record.accepted != 0 && record.may_be_cleared == 0 && record.runs.last() == 0;
    });
    return queued == records.end() ? -1 : static_cast<int>(queued - records.begin());
  }

  [[nodiscard]] bool has_idle_worker() const {
    const auto is_running = [](const Actor& task) { return task.doing.op != Op::none; };
    return std::ranges::count_if(tasks, is_running) < history.largest_size();
  }

  void name_stuck_task(const Actor& client) const {
    if (task_doing(Op::destroy) >= 0) {
      oracle::fail("self-join", "a task destroyed its pool, and its worker waited for itself");
    }
    if (const int task = task_doing(Op::get); task >= 0) {
      oracle::fail("nested-deadlock", "task %d waits for the result of task %d, which cannot go on",
                   task + 1, tasks[task].doing.number + 1);
    }
    const int task = task_doing(Op::submit);
    if (task < 0) return;
    const int child = tasks[task].doing.number;
    if (first_queued() < 0 && has_idle_worker()) {
      oracle::fail("stuck-submit",
                   "task %d never returned from submitting task %d, though nothing was queued: "
                   "a task may be run under a lock that submitting needs",
                   task + 1, child + 1);
    }
    if (waits_for_work(client)) {
      oracle::fail("nested-deadlock",
                   "task %d never returned from submitting task %d: it waits for room in the "
                   "queue, or for a lock, that only its own worker could free",
                   task + 1, child + 1);
    }
    oracle::fail("stuck-submit", "task %d never returned from submitting task %d", task + 1,
                 child + 1);
  }

  void name_task_left_queued(const Actor& client) const {
    const int index = first_queued();
    if (index < 0) return;
    if (is_ending) {
      if (settings.drops || is_paused) return;
      if (history.tasks()[index].is_in_time == 0 || waits_for_work(client))
        history.fail_as_lost(index);
      return;
    }
    if (is_paused) return;
    if (task_threw()) {
      oracle::fail("shrinkage", "a task threw, the pool lost a worker, and task %d never ran",
                   index + 1);
    }
    if (task_doing(Op::block) >= 0 || task_doing(Op::await) >= 0) {
      oracle::fail("idle-worker", "task %d stayed in the queue although a worker had nothing to do",
                   index + 1);
    }
    oracle::fail("no-progress", "task %d was accepted and never ran, though the pool was open",
                 index + 1);
  }

  void name_stuck_call(const Actor& client) const {
    const int task = client.doing.number + 1;
    switch (client.doing.op) {
      case Op::create:
        // In C++ it may be an exception that unwinds the constructor, and so a matter of policy.
        if (thread_may_fail && !settings.pool.written_in_c) return;
        oracle::fail("stuck-start", thread_may_fail
                                        ? "a thread could not start, and the pool waited for ever"
                                        : "the pool never finished starting");
      case Op::submit:
        if (task_doing(Op::block) >= 0 && &client == &clients.front()) {
          oracle::fail("backlog-blocks", "submitting task %d blocked behind a busy worker", task);
        }
        oracle::fail("stuck-submit", "submitting task %d never returned", task);
      case Op::insist:
        oracle::fail("refused-task", "an idle pool refused task %d for ever", task);
      case Op::await:
      case Op::await_start:
        oracle::fail("no-progress", "task %d started and never finished", task);
      case Op::wait:
      case Op::get:
        oracle::fail("stuck-wait", "%s() never returned, though no task was left to run",
                     client.method);
      case Op::timed_wait:
        oracle::fail("stuck-wait", "a wait timed out for ever, though no task was left to run");
      case Op::ask:
      case Op::clear:
        oracle::fail("stuck-call", "the call never returned");
      case Op::end:
        oracle::fail("stuck-shutdown", "destroying the pool never returned");
      default:
        oracle::fail(is_ending ? "stuck-shutdown" : "stuck-call", "%s() never returned",
                     client.method);
    }
  }
};

}  // namespace lifeguard::contract
