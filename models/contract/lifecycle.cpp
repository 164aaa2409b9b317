// The steps that start, pause, resize and end a pool, and those that start client threads.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#include <array>
#include <cstdio>
#include <string_view>
#include <utility>

#include "models/contract/client.hpp"

namespace lifeguard::contract {

void Client::take_control_step(Actor& actor, Step step) {
  switch (step.op) {
    case Op::create:
      return create(step.number);
    case Op::pause:
      call(actor, *settings_.pause);
      if (actor.knowledge.pause == 0) actor.knowledge.pause = ++pauses_;
      return;
    case Op::resume:
      if (std::exchange(actor.knowledge.pause, 0) != 0) history_.pause_ends();
      call(actor, *settings_.resume);
      return;
    case Op::resize:
      if (call(actor, *settings_.resize, 0, step.number)) return void(++actor.knowledge.resizes);
      // The size is not what the program expects, so no task may block a worker.
      ++actor.knowledge.declined_resizes;
      for (Task& task : tasks_) task.released.give();
      return;
    case Op::shutdown:
      if (&actor == &main_actor() && !is_ending_[0]) return shut_down(0);
      return void(call(actor, *settings_.shutdown));
    case Op::restart:
      return restart(step.number);
    case Op::fork:
      return fork(step.number);
    case Op::join:
      return join(step.number);
    case Op::end:
    case Op::destroy:
      return end(actor, step);
    default:
      return;
  }
}

bool Client::call(Actor& actor, const Method& method, int pool, int count) {
  actor.method = method.name;
  count == 0 ? oracle::note("call %s()", method.name)
             : oracle::note("call %s(%d)", method.name, count);
  const auto invoke = [&] {
    if (count != 0) return method.call_with_count(pools_[pool], count) != declined;
    method.call(pools_[pool]);
    return true;
  };
  const bool may_decline = count != 0 || (has_shutdown_ && &method == settings_.wait);
  if (!may_throw_ && !may_decline && !has_step(program_, Op::failing_threads)) return invoke();
  try {
    return invoke();
  } catch (...) {
    oracle::note("%s() throws", method.name);
    return false;
  }
}

void Client::create(int pool) {
  const Subject& subject = settings_.pool;
  const int workers = number_of(program_, Op::workers);
  const int failing_threads = number_of(program_, Op::failing_threads);
  bool exists = false;
  const auto start = [&] {
    pools_[pool] = subject.create(workers, number_of(program_, Op::capacity, roomy_capacity));
    if (subject.creation_status != nullptr) started_code_ = *subject.creation_status;
    exists = !subject.written_in_c;
    const Method* method = settings_.start;
    if (method == nullptr) return;
    const bool has_size =
        std::string_view(subject.constructor).find("workers") != std::string::npos;
    started_code_ = method->call_with_count == nullptr || (has_size && method->call != nullptr)
                        ? method->call(pools_[pool])
                        : method->call_with_count(pools_[pool], workers);
  };
  ++live_pools_;
  if (failing_threads == 0) return start();

  oracle::allow_thread_failures(failing_threads);
  try {
    start();
    failed_to_start_ = started_code_ != settings_.started_code ||
                       (pools_[pool] == nullptr && !settings_.is_global);
  } catch (...) {
    failed_to_start_ = true;
  }
  if (!failed_to_start_) return;
  oracle::note("the pool reports that it could not start");
  if (exists) end(main_actor(), {Op::end, pool});
}

void Client::fork(int index) {
  clients_[index].knowledge = main_actor().knowledge;
  clients_[index].known = main_actor().known;
  Thread& thread = threads_[index];
  thread = {this, index, {}, true};
  const auto run = [](void* given) -> void* {
    const Thread& self = *static_cast<Thread*>(given);
    oracle::name_thread(self.index == 1 ? "client 1" : "client 2");
    self.client->run_script(self.client->clients_[self.index]);
    return nullptr;
  };
  pthread_create(&thread.handle, nullptr, run, &thread);
}

void Client::join(int index) {
  if (!std::exchange(threads_[index].is_running, false)) return;
  main_actor().doing = {Op::join, index};
  pthread_join(threads_[index].handle, nullptr);
  const Step* const end = program_.data() + program_.size();
  for (const Step* step = clients_[index].script; step != end && !is_label(step->op); ++step) {
    if (!is_submit(step->op)) continue;
    adopt(step->number);
    main_actor().known.push_back(step->number);
  }
}

void Client::shut_down(int pool) {
  if (std::exchange(is_ending_[pool], true)) return;
  if (main_actor().knowledge.pause != 0) history_.pause_ends();
  if (settings_.shutdown == nullptr || main_actor().doing.op == Op::destroy) return;
  main_actor().doing = {Op::shutdown};
  call(main_actor(), *settings_.shutdown, pool);
}

// No wait from here on need cover what was submitted as the pool was ending.
void Client::restart(int size) {
  if (settings_.join != nullptr) call(main_actor(), *settings_.join);
  main_actor().known.clear();
  call(main_actor(), *settings_.restart, 0, size);
  is_ending_[0] = false;
}

// A future may refer to its pool, so it goes first. It may also be where a refusal shows.
void Client::settle_answers(int pool) {
  // The future of a task that is dropped need never be ready.
  const bool drains_paused = settings_.wait_outlasts_pause || history_.checks(rule::paused_drain);
  if (main_actor().knowledge.pause != 0 && !(is_ending_[pool] && drains_paused)) return;
  for (Task& task : tasks_) {
    const TaskRecord& record = history_.task(task.index);
    if (task.is_adopted == 0 || record.pool != pool) continue;
    main_actor().doing = {Op::get, task.index};
    main_actor().method = "get";
    if (record.may_yet_be_refused != 0 && record.is_in_time == 0 && task.is_collected == 0 &&
        !settings_.drops && task.answer.receipt->is_future()) {
      get(main_actor(), task.index);
    }
    task.answer.receipt.reset();
  }
}

void Client::end(Actor& actor, Step step) {
  const int pool = step.number;
  if (actor.task >= 0) {
    oracle::note("destroy the pool");
    return settings_.pool.destroy(pools_[pool]);
  }
  const auto finish_shutdown = [&] {
    main_actor().doing = {Op::shutdown};
    if (step.op == Op::end && settings_.join != nullptr) call(main_actor(), *settings_.join, pool);
  };
  // Client threads may overlap a shutdown only where the program says so.
  const bool has_shut_down = is_ending_[pool];
  if (has_shut_down) finish_shutdown();
  for (int index = 1; index < std::ssize(threads_); ++index) join(index);
  settle_answers(pool);
  main_actor().doing = step;
  shut_down(pool);
  if (!has_shut_down) finish_shutdown();

  main_actor().doing = {Op::end};
  oracle::note("destroy the pool");
  settings_.pool.destroy(pools_[pool]);
  --live_pools_;
  history_.pool_is_gone(pool, main_actor().knowledge.pause != 0);
}

// "ran", the code of the start, whether the handle is null, whether a submit says yes or no, and
// the codes of the first two submits.
void Client::report() const {
  const auto code = [this](int index) {
    const bool has_code =
        index < std::ssize(tasks_) && tasks_[index].answer.kind == Answer::Kind::code;
    return has_code ? tasks_[index].answer.code : no_status;
  };
  for (const TaskRecord& record : history_.tasks()) {
    if (record.accepted == 0) return;
  }
  oracle::Sentence text;
  std::snprintf(text.data(), text.size(), "ran %ld %d %d %ld %ld", started_code_,
                pools_[0] == nullptr ? 1 : 0,
                tasks_[0].answer.kind == Answer::Kind::accepted ? 1 : 0, code(0), code(1));
  oracle::outcome(text.data());
}

}  // namespace lifeguard::contract
