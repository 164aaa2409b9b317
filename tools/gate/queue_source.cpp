#include "tools/gate/queue_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "models/queues/subject.h"
#include "tools/gate/source_text.hpp"

namespace lifeguard::gate {
namespace {

constexpr std::size_t most_queue_steps = 40;

class QueuePrinter {
 public:
  QueuePrinter(const queues::Program& program, const BuiltQueue& queue, const QueueUsage& usage)
      : program_(program), queue_(queue), usage_(usage) {}

  std::string text() {
    std::vector<Lines> scripts(1);
    Lines ending;
    bool joined = false;
    for (const queues::Step& step : program_) {
      if (step.op == Op::thread) scripts.emplace_back();
      if (step.op == Op::fork) fork_at_ = scripts[0].size();
      joined = (joined || step.op == Op::join) && scripts.size() == 1;
      const std::string line = statement(step);
      if (!line.empty()) (joined ? ending : scripts.back()).push_back(line);
    }
    const std::string body = block(main_lines(scripts, ending));
    std::string text = in_c_ ? "#include <assert.h>\n#include <pthread.h>\n#include <sched.h>\n"
                               "#include <stdlib.h>\n#include <string.h>\n"
                             : "#include <assert.h>\n#include <sched.h>\n#include <thread>\n";
    text += fmt::format("{}\nstatic {}* {};\nstatic int pushed[{n}], popped[{n}], payload[{n}];\n",
                        relative_includes(queue_.includes), in_c_ ? "void" : queue_.name, handle_,
                        fmt::arg("n", items_ + 1));
    for (const int call : used_) text += '\n' + helper(call) + '\n';
    for (const std::string& function : thread_functions_) text += '\n' + function + '\n';
    return fmt::format("{}\nint main({}) {}\n", text, in_c_ ? "void" : "", body);
  }

 private:
  using Op = queues::Op;

  [[nodiscard]] std::string helper_name(int call) const {
    const std::string& name = usage_.calls[call].name;
    const bool is_overloaded = std::ranges::count(usage_.calls, name, &QueueCall::name) > 1;
    return fmt::format("call_{}{}", name, is_overloaded ? std::to_string(call) : "");
  }

  std::string statement(queues::Step step) {
    const bool empties = step.op == Op::empty || step.op == Op::take_rest;
    if (!is_push(step.op) && !is_pop(step.op) && step.op != Op::close && !empties) return "";
    used_.insert(step.number);
    const std::string call = fmt::format("{}({})", helper_name(step.number),
                                         is_push(step.op) ? std::to_string(++items_) : "");
    if (step.op == Op::empty) return fmt::format("while ({0} || {0}) continue;", call);
    if (step.op == Op::take_rest) {
      return fmt::format(
          "for (int item = 1; item < (int)(sizeof pushed / sizeof *pushed); ++item) {}",
          block({fmt::format("while (pushed[item] && !popped[item] && {}) continue;", call)}));
    }
    if (step.op == Op::retry_push || step.op == Op::retry_pop)
      return fmt::format("while (!{}) sched_yield();", call);
    const bool must_succeed =
        (step.op == Op::push || step.op == Op::pop) && !has_step(program_, Op::close);
    return must_succeed ? fmt::format("assert({});", call) : call + ";";
  }

  // Statements that make the call with `item`, and set `ok`.
  [[nodiscard]] Lines making(int number) const {
    const QueueCall& call = usage_.calls[number];
    const bool is_silent = call.success == LIFEGUARD_SILENT;
    const std::string silent_ok =
        fmt::format("const int ok = {};", call.role == "push" ? "1" : "item > 0");
    const auto with_status = [&](const std::string& text) -> Lines {
      if (call.role == "close") return {text + ";"};
      if (is_silent) return {text + ";", silent_ok};
      return {fmt::format("const int ok = (long){} == {};", text, call.success)};
    };
    if (in_c_) {
      const CQueue::Call& spelt = queue_.c_queue->calls[number];
      const std::string number_in = spelt.out_type.ends_with('*') ? "(int)(long)" : "(int)";
      const std::string text = boost::replace_all_copy(
          with_word(spelt.text, "number", "item"), "lifeguard_pointer_to_item", "(void*)(long)");
      if (spelt.returns_item) return {fmt::format("item = (int)(long){};", text), silent_ok};
      Lines lines = with_status(text);
      if (spelt.out_type.empty()) return lines;
      lines.insert(lines.begin(), spelt.out_type + " out = 0;");
      lines.insert(lines.begin() + 2, "item = " + number_in + "out;");
      return lines;
    }
    const auto called = [&](const std::string& item) {
      return fmt::format("queue->{}({}{}{})", call.name, item,
                         item.empty() || call.tail.empty() ? "" : ", ", call.tail);
    };
    if (call.form == "value") return {fmt::format("item = {};", called("")), silent_ok};
    if (call.form == "maybe" || call.form == "front") {
      return {
          fmt::format("const auto got = {};", call.form == "maybe" ? called("") : "queue->front()"),
          "const int ok = got ? 1 : 0;",
          call.form == "maybe" ? "if (ok) item = *got;"
                               : fmt::format("if (ok) item = *got, {};", called(""))};
    }
    return with_status(called(call.form == "close"     ? ""
                              : call.form == "pointer" ? "&item"
                              : call.form == "push"    ? "+item"
                                                       : "item"));
  }

  [[nodiscard]] std::string helper(int call) const {
    const std::string& role = usage_.calls[call].role;
    const std::string head =
        fmt::format("static {} {}({}) ", role == "close" ? "void" : "int", helper_name(call),
                    role == "push" ? "int item"
                    : in_c_        ? "void"
                                   : "");
    Lines lines = making(call);
    if (role == "close") return head + block(lines);
    lines.insert(lines.begin(), role == "push" ? "payload[item] = 1;" : "int item = 0;");
    append(lines, role == "push" ? Lines{"return pushed[item] = ok;"}
                                 : Lines{"if (ok) assert(payload[item] && ++popped[item] == 1);",
                                         "return ok;"});
    return head + block(lines);
  }

  Lines main_lines(std::vector<Lines>& scripts, const Lines& ending) {
    const std::string capacity = std::to_string(number_of(program_, Op::capacity));
    const std::string create =
        in_c_ ? boost::replace_all_copy(queue_.c_queue->create, "\n  ", "\n")
              : fmt::format("queue = new {}({});", queue_.name, usage_.constructor);
    Lines lines{with_word(create, "capacity", capacity)};
    lines.insert(lines.end(), scripts[0].begin(), scripts[0].begin() + fork_at_);
    Lines joins;
    for (int thread = 1; thread < std::ssize(scripts); ++thread) {
      lines.push_back(start_client(thread, scripts[thread], in_c_, thread_functions_));
      joins.push_back(join_client(thread, in_c_));
    }
    lines.insert(lines.end(), scripts[0].begin() + fork_at_, scripts[0].end());
    append(lines, joins);
    append(lines, ending);
    if (!usage_.executable.settings.contains("drops") || !has_step(program_, Op::close)) {
      lines.push_back(fmt::format(
          "for (int item = 1; item <= {}; ++item) assert(popped[item] == pushed[item]);", items_));
    }
    return lines;
  }

  const queues::Program& program_;
  const BuiltQueue& queue_;
  const QueueUsage& usage_;
  const bool in_c_ = queue_.c_queue.has_value();
  const std::string handle_ = in_c_ ? queue_.c_queue->handle : "queue";
  int items_ = 0;
  std::size_t fork_at_ = 0;
  std::set<int> used_;
  Lines thread_functions_;
};

}  // namespace

std::string queue_source(const queues::Program& program, const BuiltQueue& queue,
                         const QueueUsage& usage) {
  const bool holds_ints = std::ranges::all_of(
      usage.calls, [](const QueueCall& call) { return call.role != "push" || call.item == "int"; });
  const bool is_tour = std::ranges::any_of(program, [&](queues::Step step) {
    const bool moves_one = is_push(step.op) || is_pop(step.op);
    return step.op == queues::Op::form || is_other_call(step.op) ||
           (moves_one && usage.calls[step.number].role.starts_with("other"));
  });
  if (is_tour || program.size() > most_queue_steps || !(queue.c_queue || holds_ints)) return "";
  return QueuePrinter(program, queue, usage).text();
}

}  // namespace lifeguard::gate
