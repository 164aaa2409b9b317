// The steps that submit tasks and wait for them.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#include "models/contract/client.hpp"

#include <sched.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "models/contract/diagnosis.hpp"

namespace lifeguard::contract {
namespace {

// Null on a worker between tasks.
thread_local Actor* current_actor = nullptr;

int count_of(const Program& program, bool (*counts)(Op)) {
  int count = 0;
  for (const Step& step : program) {
    if (counts(step.op)) count = std::max(count, step.number + 1);
  }
  return count;
}

Place place_of_new_task() {
  if (current_actor == nullptr) return Place::worker;
  const Op op = current_actor->doing.op;
  const bool submits = op == Op::submit || op == Op::insist;
  return current_actor->task < 0 && submits ? Place::in_submit : Place::helping;
}

}  // namespace

Client::Client(const Settings& settings, Program program)
    : settings_(settings),
      program_(std::move(program)),
      history_(settings, program_, count_of(program_, is_submit)),
      tasks_(history_.tasks().size()),
      task_actors_(tasks_.size()),
      clients_(std::max(1, count_of(program_, [](Op op) { return op == Op::fork; }))),
      threads_(clients_.size()) {
  prepare();
}

void Client::prepare() {
  for (int index = 0; index < std::ssize(tasks_); ++index) {
    tasks_[index].client = this;
    tasks_[index].index = task_actors_[index].task = index;
  }
  Actor* actor = &main_actor();
  actor->script = program_.data();
  for (const Step& step : program_) {
    if (is_label(step.op)) {
      actor = &(step.op == Op::task ? task_actors_ : clients_)[step.number];
      actor->script = &step + 1;
    }
    if (is_submit(step.op)) {
      history_.task(step.number).pool = step.op == Op::submit_to_second ? 1 : 0;
      history_.task(step.number).is_child = actor->task >= 0 ? 1 : 0;
    }
    if (step.op == Op::await) tasks_[step.number].is_awaited = 1;
    if (step.op == Op::await_start) tasks_[step.number].start_is_awaited = 1;
    if (step.op == Op::raise) tasks_[actor->task].throws = 1 + step.number;
  }
  if (!has_step(program_, Op::clear)) return;
  for (const Task& task : tasks_) history_.task(task.index).may_be_cleared = 1 - task.is_awaited;
}

bool Client::run() {
  oracle::idle_for_any_time();
  if (oracle::under_checker()) {
    // A pool may size itself by the machine, or cap the size that it is given to leave cores free.
    lifeguard_set_processors(settings_.sizes_itself ? number_of(program_, Op::workers)
                                                    : history_.largest_size() + 2);
  }
  const oracle::FailureExplainer explainer([this](const char* kind) { explain(kind); });
  run_script(main_actor());
  if (history_.checks(rule::report)) report();
  return live_pools_ == 0 && std::ranges::all_of(tasks_, [](const Task& task) {
           return task.answer.receipt == nullptr;
         });
}

void Client::explain(const char* kind) const {
  const Diagnosis diagnosis{settings_,
                            history_,
                            clients_,
                            task_actors_,
                            is_ending_[0] && (pools_[1] == nullptr || is_ending_[1]),
                            clients_.front().knowledge.pause != 0,
                            has_step(program_, Op::failing_threads)};
  std::string_view(kind) == "terminate" ? diagnosis.name_termination() : diagnosis.name_deadlock();
}

void Client::run_script(Actor& actor) {
  if (actor.script == nullptr) return;
  Actor* const outer = std::exchange(current_actor, &actor);
  const Step* const end = program_.data() + program_.size();
  for (const Step* step = actor.script; step != end && !is_label(step->op); ++step) {
    actor.doing = *step;
    take_step(actor, *step);
    if (&actor == &main_actor() && failed_to_start_) break;
  }
  actor.doing = {Op::none};
  current_actor = outer;
}

void Client::take_step(Actor& actor, Step step) {
  if (step.op == Op::submit_other) return submit_other(actor, step.number);
  if (is_submit(step.op)) return submit(actor, step);
  switch (step.op) {
    case Op::use:
      return void(other_submit_ = step.number);
    case Op::timed_wait:
      return timed_wait(actor, step.number);
    case Op::ask:
    case Op::clear:
      return void(call_other(step.number));
    case Op::get:
      return get(actor, step.number);
    case Op::wait:
      return wait(actor);
    case Op::await:
      // There may be no other worker to run the child.
      if (actor.task >= 0 && history_.task(actor.task).knowledge.declined_resizes != 0) return;
      return await(step.number);
    case Op::await_start:
      if (history_.task(step.number).accepted != 0) tasks_[step.number].started.take();
      return;
    case Op::release:
      return tasks_[step.number].released.give();
    case Op::block:
      // Anywhere else it would hold up the thread that is to release it.
      if (actor.place == Place::worker) tasks_[actor.task].released.take();
      return;
    default:
      return take_control_step(actor, step);
  }
}

int Client::run_task(int index) {
  Task& task = tasks_[index];
  const Place place = place_of_new_task();
  history_.task_starts(index, place);
  TaskRecord& record = history_.task(index);
  Actor& actor = task_actors_[index];
  actor.place = place;
  actor.knowledge.resizes = record.knowledge.resizes;
  if (task.start_is_awaited != 0) task.started.give();
  if (!oracle::under_checker()) sched_yield();  // Makes an overlap likely on real threads.
  run_script(actor);

  const int value = record.input;
  const int throws = task.throws;
  if (throws != 0) record.threw = 1;
  history_.task_ends(index, place);
  if (task.is_awaited != 0) task.finished.give();
  if (throws == 1 + static_cast<int>(Thrown::foreign)) throw TaskError{};
  if (throws != 0) throw StandardTaskError{};
  return value;
}

const Route& Client::route_for(Op op) const {
  const Subject& pool = settings_.pool;
  if (op == Op::submit_for_future) return pool.future;
  if (op == Op::try_submit) return pool.attempt;
  return op == Op::submit_tracked && pool.tracked ? pool.tracked : pool.plain;
}

void Client::submit(Actor& actor, Step step) {
  const int index = step.number;
  Task& task = tasks_[index];
  TaskRecord& record = history_.task(index);
  const bool by_main = &actor == &main_actor();
  const bool tracked = &route_for(step.op) == &settings_.pool.tracked;
  record.input = index + 1;
  record.knowledge = actor.knowledge;
  actor.doing.op = Op::submit;
  for (;; sched_yield()) {
    oracle::note("submit task %d", index + 1);
    try {
      task.answer = route_for(step.op).submit(pools_[record.pool], task);
    } catch (const TaskError&) {
      task.answer = {Answer::Kind::accepted};
    } catch (...) {
      task.answer = {Answer::Kind::refused};
    }
    if (settings_.accepts(task.answer)) break;
    oracle::note("task %d is refused", index + 1);
    if (step.op != Op::insist && step.op != Op::submit_to_second) return;
    actor.doing.op = Op::insist;
  }
  record.accepted = 1;
  if (task.answer.kind == Answer::Kind::silent && (!tracked || record.copies.read() > 0)) {
    record.merely_queued = 1;
  }
  if (actor.task >= 0 && task.answer.receipt != nullptr &&
      task.answer.receipt->may_hide_refusal()) {
    record.may_hide_refusal = 1;
  }
  if (by_main && is_ending_[record.pool]) record.is_late = 1;
  if (has_shutdown_ && (!by_main || record.is_late != 0) && task.answer.receipt != nullptr) {
    record.may_yet_be_refused = 1;
  }
  (actor.task < 0 ? actor.known : history_.task(actor.task).children).push_back(index);
  if (by_main) adopt(index);
}

Answer Client::call_other(int number, std::span<Job* const> jobs) {
  return settings_.pool.other_call(number)(pools_[0], jobs);
}

void Client::submit_other(Actor& actor, int last) {
  int first = last;
  while (first > 0 && history_.task(first - 1).input == 0) --first;
  std::vector<Job*> jobs;
  for (int index = first; index <= last; ++index) {
    history_.task(index).input = index + 1;
    jobs.push_back(&tasks_[index]);
  }
  Answer& answer = tasks_[last].answer;
  for (actor.doing.op = Op::submit;; actor.doing.op = Op::insist, sched_yield()) {
    first == last ? oracle::note("submit task %d", last + 1)
                  : oracle::note("submit tasks %d to %d", first + 1, last + 1);
    try {
      answer = call_other(other_submit_, jobs);
    } catch (...) {
      continue;
    }
    if (answer.kind != Answer::Kind::refused) break;
  }
  for (int index = first; index <= last; ++index) {
    history_.task(index).accepted = 1;
    actor.known.push_back(index);
    adopt(index);
  }
}

void Client::timed_wait(Actor& actor, int number) {
  oracle::note("wait, with a timeout");
  while (call_other(number).kind == Answer::Kind::refused) sched_yield();
  for (const int index : std::exchange(actor.known, {})) {
    if (history_.task(index).accepted != 0) history_.expect_finished(index, "wait");
  }
}

void Client::get(Actor& actor, int index) {
  Task& task = tasks_[index];
  TaskRecord& record = history_.task(index);
  if (record.accepted == 0) return;
  actor.method = "get";
  oracle::note("wait for the result of task %d", index + 1);
  int value = index + 1;
  bool threw = false;
  try {
    value = task.answer.receipt->get().value_or(value);
  } catch (...) {
    threw = true;
  }
  task.is_collected = 1;
  if (task.throws != 0) return;  // Its future may give anything, but must return.
  if (threw && (record.may_yet_be_refused != 0 || record.is_child != 0)) {
    oracle::note("the future of task %d throws", index + 1);
    if (record.runs.read() == 0) record.accepted = 0;
    if (record.accepted == 0) return;
  }
  if (threw) oracle::fail("wrong-result", "task %d threw nothing, but its future did", index + 1);
  history_.expect_finished(index, "get");
  if (value == index + 1) return;
  oracle::fail("wrong-result", "task %d returned %d, but its future gave %d", index + 1, index + 1,
               value);
}

void Client::await(int index) {
  if (history_.task(index).accepted == 0) return;
  oracle::note("await task %d", index + 1);
  tasks_[index].finished.take();
  for (const int child : history_.task(index).children) adopt(child);
}

void Client::wait(Actor& actor) {
  const bool by_main = &actor == &main_actor();
  if (history_.checks(rule::captures)) {
    for (const int index : actor.known) tasks_[index].answer.receipt.reset();
  }
  if (!call(actor, *settings_.wait) || (by_main && actor.knowledge.pause != 0)) return;
  history_.wait_returns(actor.known, !by_main, by_main && is_ending_[0]);
  if (by_main && !is_ending_[0]) {
    for (const int index : actor.known) adopt_descendants(index);
  }
  const std::vector<int> covered = std::exchange(actor.known, {});
  if (!settings_.wait_ignores_later_tasks || !by_main || is_ending_[0]) return;
  for (const int index : covered) {
    for (const int child : history_.task(index).children) actor.known.push_back(child);
  }
}

void Client::adopt(int index) {
  TaskRecord& record = history_.task(index);
  if (std::exchange(tasks_[index].is_adopted, 1) == 0 && !is_ending_[record.pool]) {
    record.is_in_time = 1;
  }
}

void Client::adopt_descendants(int index) {
  if (history_.task(index).may_yet_be_refused != 0) return;
  for (const int child : history_.task(index).children) {
    adopt(child);
    if (!settings_.wait_ignores_later_tasks) adopt_descendants(child);
  }
}

}  // namespace lifeguard::contract
