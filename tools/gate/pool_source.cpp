#include "tools/gate/pool_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tools/gate/pool_calls.hpp"
#include "tools/gate/source_text.hpp"

namespace lifeguard::gate {
namespace {

using contract::Op;
using contract::Step;

constexpr std::size_t most_steps = 60;

// In C++ a task is a lambda; in C it is a function. Variables are global in both.
class Printer {
 public:
  Printer(const contract::Program& program, const std::string& failure_kind, const BuiltPool& pool,
          const Usage& usage)
      : program_(program),
        failure_kind_(failure_kind),
        pool_(pool),
        usage_(usage),
        spelt_(pool_calls(pool, usage)) {
    Step label{Op::create};
    for (const Step& step : program) {
      is_label(step.op) ? void(label = step) : scripts_[{label.op, label.number}].push_back(step);
      if (is_submit(step.op)) tasks_.push_back(step.number);
      if (step.op == Op::resize) shrinks_ |= step.number < std::exchange(size_, step.number);
    }
    std::ranges::sort(tasks_);
    if (in_c_) headers_.insert("stdlib.h");
  }

  std::string text() {
    std::vector<int> known;
    const Lines body = statements({Op::create}, known);
    Lines main_lines;
    for (const std::string& name : semaphores_)
      main_lines.push_back("sem_init(&" + name + ", 0, 0);");
    append(main_lines, body);

    std::string text;
    for (const std::string& header : headers_) text += fmt::format("#include <{}>\n", header);
    text += relative_includes(pool_.includes) + '\n';
    text += fmt::format("static {} {};\n", spelt_.handle_type, spelt_.handle);
    if (!integers_.empty()) text += fmt::format("static int {};\n", fmt::join(integers_, ", "));
    if (!semaphores_.empty())
      text += fmt::format("static sem_t {};\n", fmt::join(semaphores_, ", "));
    if (counts_running_)
      text += fmt::format("static {}atomic_int running;\n", in_c_ ? "" : "std::");
    for (const std::string& function : functions_) text += '\n' + function + '\n';
    return fmt::format("{}\nint main({}) {}\n", text, in_c_ ? "void" : "", block(main_lines));
  }

 private:
  std::string integer(const char* name, int task) {
    return *integers_.insert(fmt::format("{}{}", name, task + 1)).first;
  }

  std::string on_semaphore(const char* call, const char* name, int task) {
    headers_.insert("semaphore.h");
    return fmt::format("{}(&{});", call,
                       *semaphores_.insert(fmt::format("{}{}", name, task + 1)).first);
  }

  [[nodiscard]] bool has(Step step) const { return std::ranges::count(program_, step) != 0; }

  std::string if_accepted(int task, const std::string& statement) {
    if (!may_be_refused_.contains(task)) return statement;
    return fmt::format("if ({}) {}", integer("accepted", task), statement);
  }

  std::string expectation(int task) {
    return fmt::format("assert({} == {});", integer("runs", task),
                       may_be_refused_.contains(task) ? integer("accepted", task) : "1");
  }

  std::string task_code(int task) {
    Lines lines;
    const bool is_bounded =
        (failure_kind_ == "over-concurrency" || failure_kind_ == "never-shrinks") &&
        (resizes_left_ == 0 || !shrinks_);
    if (is_bounded) {
      counts_running_ = true;
      headers_.insert(in_c_ ? "stdatomic.h" : "atomic");
      lines.push_back(fmt::format("assert(++running <= {});", size_));
    }
    if (paused_ && checks_pause_)
      lines.push_back(fmt::format("assert({});", integer("resumed", pauses_ - 1)));
    if (has({Op::await_start, task})) lines.push_back(on_semaphore("sem_post", "started", task));
    const bool was_paused = std::exchange(paused_, false);
    append(lines, statements({Op::task, task}, children_[task]));
    paused_ = was_paused;
    if (is_bounded) lines.emplace_back("--running;");
    lines.push_back(fmt::format("++{};", integer("runs", task)));
    if (has({Op::await, task})) lines.push_back(on_semaphore("sem_post", "finished", task));
    const int thrown = number_of(scripts_[{Op::task, task}], Op::raise, -1);
    if (thrown == static_cast<int>(contract::Thrown::foreign)) {
      lines.emplace_back("throw 1;");
    } else if (thrown >= 0) {
      headers_.insert("stdexcept");
      lines.emplace_back("throw std::runtime_error(\"on purpose\");");
    }
    if (!in_c_) {
      const std::string& parameters = spelt_.task_parameters;
      return fmt::format("[{}]{} {}", parameters == "void*" ? "" : "&",
                         parameters.empty() ? "" : "(" + parameters + ")",
                         lines.size() == 1 ? "{ " + lines[0] + " }" : block(lines));
    }
    functions_.push_back(
        fmt::format("static void task{}({}) {}", task + 1, spelt_.task_parameters, block(lines)));
    return fmt::format("task{}", task + 1);
  }

  std::string submit(Step step, Op submitter) {
    const int task = step.number;
    const Op route = spelt_.calls.contains(step.op) ? step.op : Op::submit;
    const std::string call = with_word(spelt_.calls[route], "run", task_code(task));
    if (has({Op::get, task})) return fmt::format("auto result{} = {};", task + 1, call);
    const bool reports = route == Op::try_submit || (route == Op::submit && spelt_.reports_refusal);
    if (step.op == Op::insist)
      return reports ? fmt::format("while (!({})) continue;", call) : call + ";";
    const bool may_throw =
        !in_c_ && (ended_ || submitter == Op::task ||
                   (submitter == Op::thread && has_step(program_, Op::shutdown)));
    if (!reports && !may_throw) return call + ";";
    may_be_refused_.insert(task);
    const std::string accepted = integer("accepted", task);
    const std::string statement = reports ? fmt::format("{} = {} ? 1 : 0;", accepted, call)
                                          : fmt::format("{};\n{} = 1;", call, accepted);
    return may_throw ? fmt::format("try {} catch (...) {{}}", block({statement})) : statement;
  }

  // Leaves in `known` the tasks that only the next wait must cover.
  void expect_covered(std::vector<int>& known, Lines& lines) {
    for (const int task : std::exchange(known, {})) {
      lines.push_back(expectation(task));
      std::ranges::copy(children_[task], std::back_inserter(known));
    }
    if (!known.empty() && !usage_.offer.wait_ignores_later_tasks) expect_covered(known, lines);
  }

  void fork(int thread, std::vector<int> known, Lines& lines) {
    running_threads_.insert(thread);
    headers_.insert(in_c_ ? "pthread.h" : "thread");
    lines.push_back(
        start_client(thread, statements({Op::thread, thread}, known), in_c_, functions_));
  }

  void join(int thread, Lines& lines) {
    if (running_threads_.erase(thread) != 0) lines.push_back(join_client(thread, in_c_));
  }

  void end_pause(Lines& lines) {
    if (std::exchange(paused_, false) && checks_pause_)
      lines.push_back(integer("resumed", pauses_ - 1) + " = 1;");
  }

  void end(Step step, Lines& lines) {
    const bool may_drop =
        usage_.offer.drops ||
        (ends_paused_ && !usage_.executable.settings.contains("wait-outlasts-pause") &&
         (number_of(program_, Op::rules) & contract::rule::paused_drain) == 0);
    if (ended_) append(lines, spelt_.end);
    while (!running_threads_.empty()) join(*running_threads_.begin(), lines);
    end_pause(lines);
    if (!ended_ && step.op == Op::end && usage_.offer.shutdown) {
      lines.push_back(spelt_.calls[Op::shutdown] + ";");
      append(lines, spelt_.end);
    }
    append(lines, spelt_.destroy);
    for (const int task : tasks_) {
      if (!may_drop) lines.push_back(expectation(task));
    }
  }

  void control(Step step, Lines& lines) {
    if (step.op == Op::resume || step.op == Op::shutdown) end_pause(lines);
    if (step.op == Op::restart) append(lines, spelt_.end);
    lines.push_back(with_word(spelt_.calls[step.op], "workers", std::to_string(step.number)) + ";");
    if (step.op == Op::pause && !paused_) ++pauses_;
    paused_ = paused_ || step.op == Op::pause;
    ends_paused_ = (ends_paused_ || step.op == Op::pause) && step.op != Op::resume;
    ended_ = (ended_ || step.op == Op::shutdown) && step.op != Op::restart;
    resizes_left_ -= step.op == Op::resize ? 1 : 0;
  }

  void create(Lines& lines) {
    const int capacity = number_of(program_, Op::capacity, contract::roomy_capacity);
    for (const std::string& line : spelt_.create) {
      const std::string sized =
          with_word(line, "workers", std::to_string(number_of(program_, Op::workers)));
      lines.push_back(with_word(sized, "capacity", std::to_string(capacity)));
    }
  }

  Lines statements(Step label, std::vector<int>& known) {
    Lines lines;
    for (const Step& step : scripts_[{label.op, label.number}]) {
      const int number = step.number;
      if (is_submit(step.op)) {
        lines.push_back(submit(step, label.op));
        known.push_back(number);
      }
      if (step.op == Op::get) {
        append(lines, {fmt::format("result{}.get();", number + 1), expectation(number)});
      } else if (step.op == Op::await || step.op == Op::await_start) {
        const char* event = step.op == Op::await ? "finished" : "started";
        lines.push_back(if_accepted(number, on_semaphore("sem_wait", event, number)));
      } else if (step.op == Op::release) {
        lines.push_back(on_semaphore("sem_post", "released", number));
      } else if (step.op == Op::block) {
        lines.push_back(on_semaphore("sem_wait", "released", label.number));
      } else if (step.op == Op::wait) {
        lines.push_back(spelt_.calls[Op::wait] + ";");
        if (!paused_ || label.op != Op::create) expect_covered(known, lines);
      } else {
        lifecycle_statements(step, known, lines);
      }
    }
    return lines;
  }

  void lifecycle_statements(Step step, const std::vector<int>& known, Lines& lines) {
    switch (step.op) {
      case Op::create:
        return create(lines);
      case Op::pause:
      case Op::resume:
      case Op::resize:
      case Op::shutdown:
      case Op::restart:
        return control(step, lines);
      case Op::fork:
        return fork(step.number, known, lines);
      case Op::join:
        return join(step.number, lines);
      case Op::end:
      case Op::destroy:
        return end(step, lines);
      default:
        return;
    }
  }

  const contract::Program& program_;
  const std::string& failure_kind_;
  const BuiltPool& pool_;
  const Usage& usage_;
  const bool in_c_ = usage_.offer.in_c;
  const bool checks_pause_ = failure_kind_ == "ran-while-paused";
  PoolCalls spelt_;
  std::map<std::pair<Op, int>, contract::Program> scripts_;  // By label; main's is Op::create.
  std::vector<int> tasks_;
  std::map<int, std::vector<int>> children_;
  int size_ = number_of(program_, Op::workers);  // After the last resize.
  bool shrinks_ = false;

  std::set<std::string> headers_{"assert.h"};
  std::set<std::string> integers_;
  std::set<std::string> semaphores_;
  Lines functions_;
  bool counts_running_ = false;

  // Where main has got to.
  std::set<int> may_be_refused_;
  std::set<int> running_threads_;
  long resizes_left_ = std::ranges::count(program_, Op::resize, &Step::op);
  int pauses_ = 0;
  bool paused_ = false;
  bool ends_paused_ = false;
  bool ended_ = false;
};

}  // namespace

std::string pool_source(const contract::Program& program, const std::string& failure_kind,
                        const BuiltPool& pool, const Usage& usage) {
  // These rest on more than the pool's own calls can show.
  const int rules = number_of(program, Op::rules);
  const bool is_plain = !has_step(program, Op::submit_to_second) &&
                        !has_step(program, Op::failing_threads) &&
                        program.back().op != Op::destroy &&
                        std::ranges::none_of(program, contract::is_other_call, &Step::op) &&
                        (rules & (contract::rule::captures | contract::rule::fixed_threads)) == 0;
  return is_plain && program.size() <= most_steps
             ? Printer(program, failure_kind, pool, usage).text()
             : "";
}

}  // namespace lifeguard::gate
