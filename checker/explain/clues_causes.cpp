// The slice: back from the failure, through the values read and the tests that chose the way.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "checker/explain/clues.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

constexpr int deepest_slice = 3;
constexpr int reads_followed = 3;

// A check that fails is seldom the defect.
bool is_failed_check(const Case& found, int event) {
  const Flow& flow = found.flow;
  const int fatal = found.ending.event;
  return fatal != none && event != none && flow.is_own(event) && flow.is_own(fatal) &&
         flow.depth(event) >= flow.depth(fatal) &&
         same_line(flow.line({event, flow.depth(event) - flow.depth(fatal)}), flow.line({fatal}));
}

// An empty container is what any constructor makes.
bool is_construction(const Flow& flow, int write) {
  return !std::ranges::binary_search(flow.writes_to(write), write) &&
         flow.story.threads.size() > 1 && (!flow.has_value(write) || flow[write].items == 0);
}

void slice(Case& found, int event, int depth, std::set<int>& visited) {
  const Flow& flow = found.flow;
  if (depth == deepest_slice) return;
  std::set<int> variables;
  flow.before(event, [&](int read) {
    if (!flow[read].reads() || !flow.is_shared(read) || !flow.has_value(read) ||
        !variables.insert(flow.variable(read)).second)
      return false;
    const int write = flow.source(read);
    if (write != none && flow.is_own(write) && !is_construction(flow, write) &&
        visited.insert(write).second) {
      found.add({write}, weight::involved - 3 - 5 * depth - static_cast<int>(variables.size()),
                fmt::format("after this, {}, which {} reads{} on the way to the failure",
                            flow.state(write), flow.who(read), flow.at(read)),
                {read});
      // The lambda that a thread starts with only passes the call on.
      const bool has_caller = flow.depth(write) > (flow[write].site.under_lambda ? 2 : 1);
      if (depth == 0 && has_caller && flow[write].thread != flow[read].thread) {
        const Clue inner = found.clues.back();
        found.add({write, 1}, inner.weight - 1, inner.why);
      }
      slice(found, write, depth + 1, visited);
    }
    return variables.size() == reads_followed;
  });
}

// With one thread no order is to blame. The earlier calls went well, so new code is the likeliest.
void find_new_code(Case& found, int fatal) {
  const Flow& flow = found.flow;
  std::set<std::pair<std::string, int>> lines;
  std::vector<int> firsts;
  for (int event = 0; event < fatal; ++event) {
    if (!flow[event].writes() || !flow.is_own(event) || flow[event].place.object == nullptr)
      continue;
    const report::SourceLine& line = flow.line({event});
    if (lines.emplace(line.file, line.line).second) firsts.push_back(event);
  }
  // The harness's check may lie in a task, which the program's own code has called.
  for (int level = 1; level < flow.depth(fatal); ++level) {
    found.add({fatal, level}, weight::involved + flow.depth(fatal) - level,
              "the failure happens inside this call");
  }
  int sure = weight::involved;
  for (int left = reads_followed; left > 0 && !firsts.empty(); --left, firsts.pop_back()) {
    const int event = firsts.back();
    found.add(
        {event}, sure--,
        fmt::format("this line changes {}, and runs for the first time shortly before the failure",
                    flow.what(event)));
  }
}

// The key of a map is shown as "[...]".
bool is_in_array(std::string_view name) {
  const std::size_t index = name.rfind('[');
  return index != std::string_view::npos && name.find("[...]") == std::string_view::npos &&
         name.find("->", index) == std::string_view::npos;
}

// The failing thread has taken a lock apart, although a thread that it started still runs.
void find_missing_join(Case& found, int fatal) {
  const Flow& flow = found.flow;
  const int spawn = flow.before(fatal, [&](int event) {
    if (flow[event].action != Action::spawn) return false;
    const int last = flow.last_of(flow[event].other);
    return last == none || flow[last].action != Action::exit;
  });
  const int end = spawn != none ? flow.after(spawn,
                                             [&](int event) {
                                               return flow[event].destroys && flow.is_own(event) &&
                                                      flow[event].size == 1;
                                             })
                                : none;
  if (end == none) return;
  found.add({end}, weight::likely,
            fmt::format("{} destroys {} without having joined {}", flow.who(end), flow.what(end),
                        flow.story.threads.at(flow[spawn].other)),
            {spawn});
}

// An item in an array is replaced before anybody has read it, or is taken out a second time.
void find_misused_slot(Case& found) {
  const Flow& flow = found.flow;
  std::map<int, int> readers;    // By write.
  std::map<int, int> last_uses;  // By variable.
  for (int event = 0; event < flow.size(); ++event) {
    const int source = flow.source(event);
    const int last_use = std::exchange(last_uses[flow.variable(event)], event);
    if (source == none) continue;
    const int reader = readers.contains(source) ? readers[source] : none;
    if (flow[event].reads()) readers[source] = event;
    if (!flow.is_shared(event) || flow[event].order != Order::plain || flow[source].value == 0 ||
        !flow[event].site.library_call.empty() ||
        !is_in_array(flow.story.object_of(flow[event]).text))
      continue;
    const bool overwrites = flow[event].writes() && last_use == source &&
                            flow.last_test(event).event > source && flow.is_own(source) &&
                            same_line(flow.line({source}), flow.line({event}));
    const bool repeats = flow[event].reads() && reader != none && flow.is_own(reader) &&
                         found.stuck.empty() &&
                         flow[reader].site.source == flow[event].site.source &&
                         !flow.test_of(event) && source >= flow.writes_to(event).front();
    if (!overwrites && !repeats) continue;
    const std::string deed =
        overwrites ? fmt::format("overwrites {} before anybody has read it", flow.what(event))
                   : fmt::format("reads {} although it has been taken already", flow.what(event));
    found.add_test(flow.last_test(event), overwrites ? weight::likely - 2 : weight::involved + 5,
                   deed);
    return found.add({event}, overwrites ? weight::likely - 4 : weight::involved + 8,
                     flow.who(event) + " " + deed, {source, reader});
  }
}

// In the nearest schedule that passes, a write comes that the failing one never got to. So its
// thread had let the reader in too early.
void find_unfinished_publication(Case& found) {
  const Flow& flow = found.flow;
  const Contrast& contrast = found.contrast;
  const int read = contrast.overtaking;
  if (read == none || contrast.overtaken != none || contrast.overtaken_thread == none ||
      !contrast.instead.writes() || !flow[read].reads() ||
      (flow.test_of(read) && !is_failed_check(found, read)))
    return;
  const auto signal_for = [&](int event) {
    if (flow[event].action != Action::sem_wait)
      return flow[event].reads() && flow.is_shared(event) ? flow.source(event) : none;
    return flow.story.last_event(event, [&](const Record& record) {
      return record.action == Action::sem_post && record.address == flow[event].address;
    });
  };
  const int seen = flow.before(read, [&](int event) {
    const int signal = signal_for(event);
    return signal != none && flow[signal].thread == contrast.overtaken_thread &&
           flow.is_own(signal) && !is_failed_check(found, event) &&
           std::ranges::count(contrast.instead.site.path, flow.line({signal}).function,
                              &report::SourceLine::function) != 0;
  });
  if (seen == none) return;
  const int publication = signal_for(seen);
  found.add({publication}, weight::likely + 6,
            fmt::format("{} changes {}, which lets {} go on, before it writes {} at {}",
                        flow.who(publication), flow.what(publication), flow.who(read),
                        flow.what(read), report::short_location(*contrast.instead.site.source)),
            {seen, read});
}

void find_exception(Case& found) {
  const Flow& flow = found.flow;
  const int raise = flow.story.last_event(
      flow.size(), [](const Record& record) { return record.action == Action::raise; });
  if (raise == none || flow.depth(raise) == 0) return;
  const int thread = flow[raise].thread;
  const bool is_fatal = found.ending.failure->kind == checker::FailureKind::terminate &&
                        found.ending.event != none && flow[found.ending.event].thread == thread;
  const bool ends_thread =
      flow[flow.last_of(thread)].action == Action::exit &&
      flow.after(raise, [&](int event) { return flow[event].action == Action::wait; }) == none;
  // A task may throw what it likes. The call that runs it has to cope.
  const bool by_task = flow.depth(raise) > 1 && flow.line({raise}).function == "operator()" &&
                       !flow[raise].site.in_scaffolding;
  const bool by_library = !flow[raise].site.library_call.empty() && flow.is_own(raise);
  const int sure = by_library            ? (is_fatal ? weight::likely : weight::involved + 5)
                   : is_fatal            ? weight::direct
                   : found.stuck.empty() ? weight::involved + 4
                                         : weight::likely + (ends_thread ? 5 : 1);
  const std::string why = fmt::format("an exception ({}) leaves this call in {}, and {}",
                                      flow[raise].text, flow.who(raise),
                                      is_fatal      ? "nothing catches it"
                                      : ends_thread ? "the thread ends"
                                                    : "what follows the call is skipped");
  found.add({raise, by_task ? 1 : 0}, sure, why);
  found.add({raise, by_task ? 0 : 1}, sure - 14, why);
}

// A worker's last test lets it end, although the queue that it serves still holds something.
void find_abandoned_items(Case& found, Spot test) {
  const Flow& flow = found.flow;
  const std::string served = flow.code.rest_of_block(flow.line(test));
  const int left = flow.story.last_event(test.event, [&](const Record& record) {
    return record.items && record.writes() && !record.ends_object() &&
           record.site.source != nullptr &&
           has_word(served, last_name(flow.story.object_of(record).text));
  });
  if (left == none || *flow[left].items == 0 || flow.writes_to(left).empty() ||
      flow.variable(left) == flow.variable(test.event) ||
      std::ranges::any_of(flow.writes_to(left),
                          [&](int write) { return write > left && !flow[write].ends_object(); }))
    return;
  found.add_test(test, weight::likely + 1, "ends although " + flow.state(left));
}

// A thread sleeps until a value changes, but it first read that value only after the change.
void find_late_baseline(Case& found) {
  const Flow& flow = found.flow;
  const int read = found.contrast.overtaken;
  if (read == none || flow[read].action != Action::read || !flow.is_own(read)) return;
  for (const Stuck& stuck : found.stuck) {
    if (flow[stuck.event].thread != flow[read].thread || stuck.holder != none ||
        !flow.is_own(stuck.event))
      continue;
    const bool is_given_to_wait = flow[read].order != Order::plain &&
                                  flow[stuck.event].address == flow[read].address &&
                                  flow[stuck.event].action == Action::wait &&
                                  same_line(flow.line({read}), flow.line({stuck.event}));
    if (flow.test_of(read) && !is_given_to_wait) continue;
    found.add(
        {read}, weight::likely + 5,
        fmt::format("{} reads {} only after {} has changed it, and then waits{}", flow.who(read),
                    flow.what(read), flow.who(found.contrast.overtaking), flow.at(stuck.event)),
        {found.contrast.overtaking});
  }
}

// The two steps whose order decides, and the tests that let each thread get to its own.
void find_deciding_order(Case& found) {
  const Flow& flow = found.flow;
  const Contrast& contrast = found.contrast;
  const int fatal = found.ending.event;
  if (!is_failed_check(found, contrast.branch.event)) {
    found.add_test(contrast.branch, weight::involved + (found.stuck.empty() ? 7 : -5),
                   "so goes another way than when the program passes");
  }
  for (const int event : {contrast.overtaken, contrast.overtaking}) {
    if (event == none || !flow.is_own(event) || !flow[event].accesses()) continue;
    const bool decides_race = found.ending.earlier != none && flow[event].order != Order::plain &&
                              !flow.is_inside_a_lock(event);
    found.add({event},
              decides_race && flow[event].writes() ? weight::likely - 1 : weight::involved - 5,
              fmt::format("the failure depends on when {} {} {}", flow.who(event),
                          verb_for(flow[event]), flow.what(event)));
  }
  const int early = contrast.overtaking;
  if (early == none || contrast.overtaken_thread == none || fatal == none ||
      found.ending.earlier != none)
    return;
  const int test = flow.before(early, [&](int event) {
    return flow.is_shared(event) && flow.test_of(event) && !is_failed_check(found, event);
  });
  if (test != none && (flow[early].writes() || is_failed_check(found, early))) {
    found.add_test(flow.last_test(test), weight::involved + 8,
                   fmt::format("{} {} without waiting for {}", verb_for(flow[early]),
                               flow.what(early), flow.story.threads[contrast.overtaken_thread]));
  }
}

}  // namespace

void Case::add_test(Spot test, int weight, std::string_view outcome) {
  if (!test) return;
  const int source = flow.source(test.event);
  const Record& record = flow[test.event];
  const std::string deed = record.action == Action::update
                               ? fmt::format("updates {} to {}", flow.what(test.event),
                                             flow.story.step_for(record).value)
                               : "finds that " + flow.state(test.event);
  add(test, weight, fmt::format("{} {}, and {}", flow.who(test.event), deed, outcome),
      {source != none && flow.is_shared(source) ? source : none});
}

void find_causes(Case& found) {
  const Flow& flow = found.flow;
  find_exception(found);
  find_misused_slot(found);
  find_unfinished_publication(found);
  find_deciding_order(found);
  find_late_baseline(found);
  const int fatal = found.ending.event;
  for (int thread = 0; thread < std::ssize(flow.story.threads); ++thread) {
    const int last = flow.last_of(thread);
    if (last == none) continue;
    if (fatal != none && flow[fatal].thread == thread) {
      const Spot test = flow.last_test(fatal);
      found.add_test(test,
                     is_failed_check(found, test.event) ? weight::nearby + 1 : weight::involved + 2,
                     "goes on to the failure");
    } else if (flow[last].action == Action::exit) {
      found.add_test(flow.last_test(last), weight::involved + (found.stuck.empty() ? -1 : 3),
                     "tests nothing more before it ends");
      if (const Spot test = flow.last_test(last); test && found.ending.earlier == none)
        find_abandoned_items(found, test);
    }
  }
  if (fatal == none) return;
  if (found.ending.earlier == none) find_missing_join(found, fatal);
  if (flow.story.threads.size() == 1 && !flow.is_own(fatal)) find_new_code(found, fatal);
  std::set<int> visited;
  slice(found, fatal, 0, visited);
  using Kind = checker::FailureKind;
  const Kind kind = found.ending.failure->kind;
  const bool is_check = kind == Kind::assertion || kind == Kind::scenario || kind == Kind::abort ||
                        kind == Kind::exit_status;
  if (found.ending.earlier == none && flow.depth(fatal) > 0) {
    const int sure = !flow.is_own(fatal)                                 ? weight::involved - 2
                     : is_check && flow[fatal].site.library_call.empty() ? weight::nearby
                                                                         : weight::involved + 9;
    found.add({fatal}, sure,
              flow.who(fatal) + (flow.is_own(fatal) ? " fails here" : " fails inside this call"));
    // A rule of the system is broken by calling a correct function at the wrong time.
    if (kind == Kind::misuse)
      found.add({fatal, 1}, sure - 2, flow.who(fatal) + " fails inside this call");
  }
}

}  // namespace lifeguard::explain
