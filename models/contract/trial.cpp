#include "models/contract/trial.hpp"

#include <sched.h>

#include <string_view>
#include <utility>

namespace lifeguard::contract {
namespace {

// A pool may pass a task's exception, or one of its own, on to whoever waits or shuts down.
template <class Call>
void call_pool(bool tasks_throw, Call call) {
  if (!tasks_throw) return call();
  try {
    call();
  } catch (...) {
    oracle::note("catch the task's exception");
  }
}

}  // namespace

class Trial::Entry final : public Job {
 public:
  int run() override {
    trial->ledger_.ran(index);
    try {
      trial->body(index);
    } catch (const TaskError&) {
      finish();
      throw;
    }
    const int value = task_input;
    finish();
    return value;
  }

  void count_copies(int change) override { copies.add(change); }

  Trial* trial = nullptr;
  int index = 0;
  bool accepted = false;
  Answer answer;
  // Plain on purpose: unless the pool orders submit, task and wait, these race.
  int task_input = 0;
  int task_output = 0;
  Signal done;
  oracle::Tally copies;

 private:
  void finish() {
    task_output = task_input;
    if (trial->plan_.awaited) done.give();
  }
};

Trial::Trial(const Settings& settings, Plan plan)
    : settings_(settings),
      plan_(plan),
      ledger_(plan.tasks, "task ", plan.first_number),
      tasks_(plan.tasks) {
  if (!settings.can_choose_size()) plan_.workers = settings.workers;
  for (int task = 0; task < plan.tasks; ++task) {
    tasks_[task].trial = this;
    tasks_[task].index = task;
  }
  // A pool may size itself by the machine, or cap the size that it is given to leave cores free.
  if (oracle::under_checker())
    lifeguard_set_processors(plan_.workers + (settings.can_choose_size() ? 2 : 0));
  enter(Stage::starting);
  pool_ = settings.pool.create(plan_.workers, plan.capacity);
  if (settings.start == nullptr) return;
  const bool has_size = settings.constructor_takes("workers") && settings.start->call != nullptr;
  if (has_size || settings.start->call_with_count == nullptr) {
    settings.start->call(pool_);
  } else {
    settings.start->call_with_count(pool_, plan_.workers);
  }
}

Trial::~Trial() {
  if (oracle::under_checker()) lifeguard_on_failure(nullptr, nullptr);
}

bool Trial::offer(int task, const Route& route) {
  Entry& entry = tasks_[task];
  entry.task_input = number(task);
  oracle::note("submit task %d", number(task));
  try {
    entry.answer = route.submit(pool_, entry);
  } catch (const TaskError&) {
    entry.answer = {Answer::Kind::accepted};
  } catch (...) {
    entry.answer = {Answer::Kind::refused};
  }
  const Answer& answer = entry.answer;
  entry.accepted = answer.kind == Answer::Kind::code
                       ? settings_.lowest_accepting_code <= answer.code &&
                             answer.code <= settings_.highest_accepting_code
                       : answer.kind != Answer::Kind::refused;
  if (!entry.accepted) oracle::note("task %d is refused", number(task));
  return entry.accepted;
}

bool Trial::submit(int task, const Route& route) {
  enter(Stage::submitting, task);
  return offer(task, route);
}

void Trial::submit_all() {
  for (int task = 0; task < plan_.tasks; ++task) submit(task);
}

void Trial::submit_until_accepted(int task) {
  if (submit(task)) return;
  enter(Stage::insisting, task);
  while (!offer(task)) sched_yield();
}

void Trial::await(int task) {
  if (!accepted(task)) return;
  enter(Stage::awaiting, task);
  oracle::note("await task %d", number(task));
  tasks_[task].done.take();
}

void Trial::await_all() {
  for (int task = 0; task < plan_.tasks; ++task) await(task);
}

void Trial::wait() {
  stage_call_ = settings_.wait->name;
  enter(Stage::waiting);
  wait_on_other_thread();
}

void Trial::wait_on_other_thread() {
  oracle::note("call %s()", settings_.wait->name);
  call_pool(plan_.throws, [this] { settings_.wait->call(pool_); });
}

void Trial::expect_finished(int task, const char* call) {
  if (!accepted(task) || tasks_[task].task_output == number(task)) return;
  oracle::fail("early-wait", "%s() returned before task %d had finished", call, number(task));
}

void Trial::expect_all_finished(const char* call) {
  for (int task = 0; task < plan_.tasks; ++task) expect_finished(task, call);
}

void Trial::collect(int task) {
  if (!accepted(task)) return;
  oracle::note("wait for the result of task %d", number(task));
  int value = 0;
  try {
    value = tasks_[task].answer.receipt->get().value_or(number(task));
  } catch (...) {
    oracle::fail("wrong-result", "task %d threw nothing, but its future did", number(task));
  }
  expect_finished(task, "get");
  if (value == number(task)) return;
  oracle::fail("wrong-result", "task %d returned %d, but its future gave %d", number(task),
               number(task), value);
}

void Trial::get(int task) {
  stage_call_ = "get";
  enter(Stage::waiting, task);
  collect(task);
}

void Trial::get_failure(int task) {
  if (!accepted(task)) return;
  stage_call_ = "get";
  enter(Stage::waiting, task);
  call_pool(plan_.throws, [&] { tasks_[task].answer.receipt->get(); });
}

void Trial::ask_future_if_refused(int task) {
  Entry& entry = tasks_[task];
  // The future of a dropped task need never be ready.
  if (!entry.accepted || entry.answer.receipt == nullptr || settings_.drops) return;
  try {
    entry.answer.receipt->get();
  } catch (...) {
    oracle::note("the future of task %d throws", number(task));
    entry.accepted = false;
  }
}

void Trial::drop_receipt(int task) {
  enter(Stage::awaiting, task);
  tasks_[task].answer.receipt.reset();
}

void Trial::call(const Method& method) {
  stage_call_ = method.name;
  enter(Stage::calling);
  oracle::note("call %s()", method.name);
  call_pool(plan_.throws, [&] { method.call(pool_); });
}

void Trial::call(const Method& method, int workers) {
  stage_call_ = method.name;
  enter(Stage::calling);
  oracle::note("call %s(%d)", method.name, workers);
  method.call_with_count(pool_, workers);
}

void Trial::shut_down() {
  if (settings_.shutdown != nullptr && !std::exchange(shut_down_, true)) call(*settings_.shutdown);
}

void Trial::end() {
  // A future may refer to its pool, so it goes first.
  for (int task = 0; task < plan_.tasks; ++task) drop_receipt(task);
  shut_down();
  if (settings_.join != nullptr) call(*settings_.join);
  end_by_destructor();
}

void Trial::end_by_destructor() {
  for (int task = 0; task < plan_.tasks; ++task) drop_receipt(task);
  enter(Stage::ending);
  destroy();
  for (int task = 0; task < plan_.tasks; ++task) judge(task);
}

void Trial::destroy() {
  oracle::note("destroy the pool");
  settings_.pool.destroy(pool_);
}

void Trial::judge(int task) {
  // Nothing can be concluded from a task that may have been dropped.
  if (accepted(task) && settings_.drops) return;
  if (!accepted(task)) {
    if (ledger_.runs(task).read() == 0) return;
    oracle::fail("ran-refused-task", "task %d was refused, yet it ran", number(task));
  }
  if (tasks_[task].task_output == number(task)) return;
  if (if_lost.kind != nullptr) oracle::fail(if_lost.kind, "%s", if_lost.sentence);
  ledger_.expect_ran(task);
  oracle::fail("early-shutdown", "task %d was still running after the pool was destroyed",
               number(task));
}

bool Trial::accepted(int task) const { return tasks_[task].accepted; }

const Answer& Trial::answer(int task) const { return tasks_[task].answer; }

int Trial::copies(int task) { return tasks_[task].copies.read(); }

void Trial::enter(Stage stage, int task) {
  stage_ = stage;
  stage_task_ = task;
  if (!oracle::under_checker()) return;
  lifeguard_on_failure(
      [](void* trial, const char* kind) { static_cast<Trial*>(trial)->explain(kind); }, this);
}

int Trial::first_task_left_queued() const {
  for (int task = 0; task < plan_.tasks; ++task) {
    if (accepted(task) && ledger_.last_runs(task) == 0) return task;
  }
  return -1;
}

void Trial::explain(const char* kind) const {
  const bool terminated = std::string_view(kind) == "terminate";
  const Complaint& complaint = terminated ? if_terminated : if_stuck;
  if (complaint.kind != nullptr) oracle::fail(complaint.kind, "%s", complaint.sentence);
  if (terminated) return;

  const int queued = first_task_left_queued();
  if (queued >= 0 && (stage_ == Stage::awaiting || stage_ == Stage::waiting)) {
    oracle::fail("no-progress", "task %d was accepted and never ran, though the pool was open",
                 number(queued));
  }
  switch (stage_) {
    case Stage::starting:
      oracle::fail("stuck-start", "the pool never finished starting");
    case Stage::submitting:
      oracle::fail("stuck-submit", "submitting task %d never returned", number(stage_task_));
    case Stage::insisting:
      oracle::fail("refused-task", "an idle pool refused task %d for ever", number(stage_task_));
    case Stage::awaiting:
      oracle::fail("no-progress", "task %d started and never finished", number(stage_task_));
    case Stage::waiting:
      oracle::fail("stuck-wait", "%s() never returned, though every task had run", stage_call_);
    case Stage::calling:
      oracle::fail(shut_down_ ? "stuck-shutdown" : "stuck-call", "%s() never returned",
                   stage_call_);
    case Stage::ending:
      oracle::fail("stuck-shutdown", "destroying the pool never returned");
  }
}

}  // namespace lifeguard::contract
