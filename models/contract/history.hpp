// The contract, stated once: a check on any history of calls and task events.
//
//   exactly once  An accepted task has run once when its pool is gone. A refused one never runs.
//   bound         No more tasks run at once than there are workers. After a resize to fewer, this
//                 holds of those that are submitted from then on.
//   pause         A task submitted during a pause does not start before the pause ends.
//   wait          A wait covers the tasks that its thread knows of, and all that those submit. If
//                 it ignores later tasks by design, it leaves their children to the next wait.
//   order         A submit happens before its task, and a task before whatever covers it.
//   progress      Every call returns, and work never waits beside an idle worker. A client program
//                 cannot deadlock on a correct pool, so diagnosis.hpp only has to name the fault.
//
// Nothing here orders one thread after another, so it hides no race.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/contract/oracle.hpp"
#include "models/contract/program.hpp"
#include "models/contract/settings.hpp"

namespace lifeguard::contract {

// What a submitter knows of the pool. A new client thread or task inherits it.
struct Knowledge {
  int resizes = 0;  // How many have returned.
  int declined_resizes = 0;
  int pause = 0;  // Which pause has begun, counting from 1.
};

// The fields are plain on purpose: unless the pool orders submit, task and wait, they race. Each
// takes four bytes, as the checker tracks sharing by the word.
struct TaskRecord {
  int pool = 0;
  int is_child = 0;
  int is_late = 0;     // Main submitted it after shutdown.
  int is_in_time = 0;  // Main knew that its submit had returned before the pool began to end.
  int may_yet_be_refused = 0;  // It raced with shutdown, and its future may say that it lost.
  int may_hide_refusal = 0;    // A child whose future cannot be asked without blocking.
  int may_be_cleared = 0;
  Knowledge knowledge;
  int input = 0;
  int output = 0;
  int threw = 0;
  int accepted = 0;
  int merely_queued = 0;  // The pool kept it without a word.
  std::vector<int> children;
  oracle::Tally runs;
  oracle::Tally copies;
};

// Where a task runs, as far as its thread can tell.
enum class Place {
  worker,
  in_submit,  // Of a client thread.
  helping,    // In a client thread's wait or get, or on top of another task.
};

class History {
 public:
  History(const Settings& settings, const Program& program, int tasks)
      : settings_(settings),
        rules_(number_of(program, Op::rules)),
        has_pause_(has_step(program, Op::pause)),
        has_shutdown_(has_step(program, Op::shutdown)),
        last_size_(number_of(program, Op::workers)),
        largest_size_(last_size_),
        task_records_(tasks) {
    for (const Step& step : program) {
      if (step.op != Op::resize) continue;
      ++resizes_;
      shrinks_ = shrinks_ || step.number < last_size_;
      last_size_ = step.number;
      largest_size_ = std::max(largest_size_, last_size_);
    }
  }

  TaskRecord& task(int index) { return task_records_[index]; }
  [[nodiscard]] const std::vector<TaskRecord>& tasks() const { return task_records_; }
  [[nodiscard]] bool checks(int rule) const { return (rules_ & rule) != 0; }
  [[nodiscard]] int largest_size() const { return largest_size_; }

  void task_starts(int index, Place place) {
    TaskRecord& record = task_records_[index];
    const int runs = record.runs.add(1);
    oracle::note("run task %d", index + 1);
    if (runs > 1) oracle::fail("duplicate-task", "task %d ran twice", index + 1);
    if (place == Place::in_submit && index == 0 && checks(rule::on_worker)) {
      oracle::fail("ran-on-caller", "task 1 ran inside submit, not on a worker");
    }
    if (place == Place::worker && record.knowledge.pause > 0 &&
        pauses_ended_.read() < record.knowledge.pause) {
      oracle::fail("ran-while-paused", "task %d was submitted during a pause, and ran during it",
                   index + 1);
    }
    if (checks(rule::fixed_threads)) count_thread(index);
    if (place != Place::helping) occupy_worker(index, 1);
  }

  void task_ends(int index, Place place) {
    if (place != Place::helping) occupy_worker(index, -1);
    task_records_[index].output = task_records_[index].input;
  }

  void pause_ends() { pauses_ended_.add(1); }

  // `known` are the tasks whose submits returned before the wait began.
  void wait_returns(const std::vector<int>& known, bool may_overlap_main, bool after_shutdown) {
    if (may_overlap_main && has_pause_ && !settings_.wait_outlasts_pause) return;
    if ((after_shutdown || (may_overlap_main && has_shutdown_)) && may_drop()) return;
    for (const int index : known) expect_covered(index);
  }

  void expect_finished(int index, const char* call) {
    if (task_records_[index].output == index + 1) return;
    oracle::fail("early-wait", "%s() returned before task %d had finished", call, index + 1);
  }

  void pool_is_gone(int pool, bool was_paused) {
    for (int index = 0; index < std::ssize(task_records_); ++index) {
      TaskRecord& record = task_records_[index];
      // Nothing can be concluded from a task that may have been dropped.
      if (record.pool != pool || (settings_.drops && record.is_child != 0)) continue;
      if (record.accepted == 0) {
        if (record.runs.read() == 0) continue;
        oracle::fail("ran-refused-task", "task %d was refused, yet it ran", index + 1);
      }
      if (settings_.drops || record.output == index + 1) continue;
      if (record.runs.read() > 0) {
        oracle::fail("early-shutdown", "task %d was still running after the pool was destroyed",
                     index + 1);
      }
      if (record.may_be_cleared != 0) continue;
      if (record.may_hide_refusal != 0 && record.is_in_time == 0) continue;
      if (!was_paused || settings_.wait_outlasts_pause) fail_as_lost(index);
      if (!checks(rule::paused_drain)) continue;
      oracle::fail("dropped-while-paused", "task %d never ran, as the pool was ended while paused",
                   index + 1);
    }
  }

  // A pool that says yes to a late task, or throws it away in silence, has considered the case and
  // got it wrong. One that merely queues it leaves the case to its caller.
  [[noreturn]] void fail_as_lost(int index) const {
    const TaskRecord& record = task_records_[index];
    if (record.is_in_time != 0) {
      oracle::fail("lost-task", "task %d was accepted and never ran", index + 1);
    }
    const char* when = record.is_late != 0 ? "after shutdown" : "as the pool was ending";
    const bool has_guard = settings_.shutdown != nullptr && !settings_.late_submit_is_undefined;
    if (record.merely_queued != 0 && (record.is_late != 0 || !has_guard)) {
      oracle::fail("unguarded-submit", "task %d was submitted %s, was queued, and never ran",
                   index + 1, when);
    }
    oracle::fail("lost-task", "task %d was submitted %s, was not visibly refused, and never ran",
                 index + 1, when);
  }

 private:
  [[nodiscard]] bool may_drop() const {
    return settings_.drops || (has_pause_ && !settings_.wait_outlasts_pause);
  }

  void expect_covered(int index) {
    TaskRecord& record = task_records_[index];
    if (record.accepted == 0 || record.may_yet_be_refused != 0 || record.may_be_cleared != 0)
      return;
    expect_finished(index, settings_.wait->name);
    if (checks(rule::captures) && record.copies.read() != 0) {
      oracle::fail("captures-kept", "%s() returned while the pool still held what task %d captured",
                   settings_.wait->name, index + 1);
    }
    if (settings_.wait_ignores_later_tasks) return;
    for (const int child : record.children) expect_covered(child);
  }

  // Workers that a resize retires may still be finishing the tasks from before it.
  void occupy_worker(int index, int change) {
    if (!checks(rule::bound) || std::ssize(task_records_) <= last_size_) return;
    if (shrinks_ && task_records_[index].knowledge.resizes < resizes_) return;
    const int running = running_.add(change);
    if (running <= last_size_) return;
    if (!shrinks_) {
      oracle::fail("over-concurrency", "%d tasks ran at once in a pool of %d", running, last_size_);
    }
    oracle::fail(settings_.never_shrinks ? "never-shrinks" : "over-concurrency",
                 "%d tasks ran at once, all submitted after %s(%d) had returned", running,
                 settings_.resize->name, last_size_);
  }

  void count_thread(int index) {
    static thread_local bool counted = false;
    if (std::exchange(counted, true) || threads_.add(1) <= largest_size_) return;
    oracle::fail("thread-per-task", "task %d ran on thread number %d of a pool of %d", index + 1,
                 largest_size_ + 1, largest_size_);
  }

  const Settings& settings_;
  int rules_;
  bool has_pause_;
  bool has_shutdown_;
  int resizes_ = 0;
  bool shrinks_ = false;
  int last_size_;
  int largest_size_;
  std::vector<TaskRecord> task_records_;
  oracle::Tally running_;
  oracle::Tally pauses_ended_;
  oracle::Tally threads_;
};

}  // namespace lifeguard::contract
