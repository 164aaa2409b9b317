#include "tools/gate/usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "models/contract/long_runs.hpp"
#include "models/contract/scenarios.hpp"
#include "models/contract/subject.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

using contract::Op;
using contract::Writer;

class Prober {
 public:
  Prober(const BuiltPool& pool, const PoolCheck& check) : pool_(pool), check_(check) {
    usage_.executable = executable_at(pool.executable, check);
    offer_.workers = check.workers;
    offer_.drops = check.drops_at_shutdown;
    set("drops", offer_.drops);
  }

  Usage run() {
    // If the program fails before it reaches the pool, each scenario will say how.
    if (!describe()) return usage_;
    find_start_and_codes();
    find_ending(find_wait());
    offer_.wait_ignores_later_tasks = wait_ignores_later_tasks();
    set("wait-ignores-later-tasks", offer_.wait_ignores_later_tasks);
    find_pause_and_resize();
    find_restart();
    find_shared_control();
    find_whether_it_fills();
    find_backlog();
    find_failing_run();
    for (const char* role : {"start", "wait", "shutdown", "join", "resize", "pause", "resume"}) {
      if (settings_.contains(role)) usage_.calls[role] = settings_[role];
    }
    return usage_;
  }

 private:
  Endings try_scenario(const char* name, const Settings& changes = {}) const {
    return probe(usage_.executable.with(changes), contract::pool_scenario(name, offer_).programs);
  }

  Endings try_program(const std::string& program, int executions = 100) const {
    return probe(usage_.executable, {program}, executions);
  }

  // Runs one task, waits if it can, and runs another. How to end the pool is not known yet, so it
  // is left running.
  std::string run_two(const Settings& changes) const {
    Writer program(offer_, 1, contract::rule::report);
    program.add(Op::submit, 0).add(Op::await, 0);
    if (changes.contains("wait")) program.add(Op::wait);
    program.add(Op::submit, 1).add(Op::await, 1);
    return outcome_of(usage_.executable.with(changes), {program.text()});
  }

  [[nodiscard]] bool may_come_to_any(std::initializer_list<const char*> names) const {
    return std::ranges::any_of(names,
                               [this](const char* name) { return check_.may_come_to(name); });
  }

  void set(const char* key, bool holds) {
    if (holds) settings_[key] = "1";
  }

  bool describe() {
    facts_ =
        facts_of(usage_.executable.with({{"others", std::to_string(pool_.other_uses.size())}}));
    if (facts_.empty()) return false;
    if (!facts_.contains("constructor")) {
      fits_no_shape(fmt::format("{} cannot be constructed from a number of workers.", pool_.name));
    }
    if (!facts_.contains("submit")) {
      fits_no_shape(fmt::format(
          "{} has no public function, such as submit() or enqueue(), that takes a function object.",
          pool_.name));
    }
    for (const char* role : {"constructor", "submit", "future", "attempt"}) {
      if (facts_.contains(role)) usage_.calls[role] = facts_[role].front();
    }
    usage_.submit_arguments = facts_["arguments"].front();
    offer_.in_c = facts_["language"].front() == "C";
    offer_.futures = facts_.contains("future");
    offer_.attempts = facts_.contains("attempt");
    offer_.tracks_copies = facts_.contains("tracked");
    offer_.chooses_capacity = has_word(usage_.calls["constructor"], "capacity");
    offer_.chooses_size = has_word(usage_.calls["constructor"], "workers");
    offer_.most_workers = pool_.hints.most_workers;
    offer_.needs_power_of_two = pool_.hints.needs_power_of_two;
    for (const std::string& number : facts_["other"])
      usage_.other_uses.push_back(pool_.other_uses.at(std::stoi(number)));
    return true;
  }

  std::vector<std::string> methods(Role role) { return names_for(role, facts_["method"]); }

  bool take_first(const char* key, const std::vector<std::string>& names) {
    if (!names.empty()) settings_[key] = names.front();
    return !names.empty();
  }

  void find_start_and_codes() {
    const std::vector<std::string>& counted = facts_["counted-method"];
    std::vector<std::string> names = facts_["method"];
    names.insert(names.end(), counted.begin(), counted.end());
    const std::vector<std::string> starts = names_for(Role::start, names);
    std::string outcome = run_two({});
    if (outcome.empty()) take_first("start", starts);
    for (auto start = starts.begin(); outcome.empty() && start != starts.end(); ++start) {
      outcome = run_two({{"start", *start}});
      if (!outcome.empty()) settings_["start"] = *start;
    }
    if (settings_.contains("start") && std::ranges::count(counted, settings_["start"]) != 0) {
      offer_.chooses_size = true;
    }
    offer_.knows_size = offer_.chooses_size || pool_.size_is_fixed;
    set("sizes-itself", !offer_.chooses_size);
    read_codes(outcome);
  }

  void read_codes(const std::string& outcome) {
    std::istringstream words(outcome);
    std::string ran;
    long started = 0;
    long first = 0;
    long second = 0;
    words >> ran >> started >> offer_.is_global >> usage_.submit_says_yes_or_no >> first >> second;
    if (!words) return;
    settings_["started-code"] = std::to_string(started);
    set("global", offer_.is_global);
    if (first == contract::no_status) return;
    // Zero for success and anything else for failure; or a count, a flag or a task's number.
    settings_["lowest-code"] = std::to_string(std::min({first, second, 1L}));
    if (first == second && (first == 0 || facts_.contains("enumerated"))) {
      settings_["lowest-code"] = settings_["highest-code"] = std::to_string(first);
    }
  }

  // Returns the functions that turned out to end the pool.
  std::vector<std::string> find_wait() {
    std::vector<std::string> waits = methods(Role::wait);
    std::vector<std::string> unclear = methods(Role::join);
    std::erase_if(unclear, [&](const auto& name) { return std::ranges::count(waits, name) != 0; });
    // Where post() is a free function, as in Asio, wait() is another name for join().
    if (usage_.calls["submit"].starts_with("::")) {
      unclear.insert(unclear.end(), waits.begin(), waits.end());
      waits.clear();
    }
    std::vector<std::string> joins;
    for (const std::string& name : unclear) {
      (run_two({{"wait", name}}).empty() ? joins : waits).push_back(name);
    }
    offer_.wait = take_first("wait", waits);
    return joins;
  }

  void find_ending(const std::vector<std::string>& joins) {
    std::vector<Settings> endings;
    const std::vector<std::string> shutdowns = methods(Role::shutdown);
    for (const auto& names : {shutdowns, joins}) {
      for (const std::string& name : names) endings.push_back({{"shutdown", name}});
    }
    if (!shutdowns.empty() && !joins.empty()) {
      endings.push_back({{"shutdown", shutdowns.front()}, {"join", joins.front()}});
    }
    if (endings.empty()) return;
    const Settings ending = pool_.has_adapter ? endings.front() : best_ending(endings);
    if (ending.empty()) return;
    offer_.shutdown_is_optional = !pool_.has_adapter && destructor_suffices();
    offer_.shutdown = true;
    settings_.insert(ending.begin(), ending.end());
    for (const std::string& kind : try_scenario("late-submit").failures) {
      if (!is_excused(clause_named(check_, "late-submit"), kind, check_.promises)) continue;
      offer_.late_submit_is_undefined = true;
      offer_.is_dead_after_shutdown = offer_.is_dead_after_shutdown || kind != "unguarded-submit";
    }
    set("late-submit-is-undefined", offer_.late_submit_is_undefined);
  }

  // Many pools have a stop() that discards the queue beside an ending that drains it.
  Settings best_ending(const std::vector<Settings>& endings) const {
    std::vector<Endings> tried;
    for (const Settings& ending : endings) {
      tried.push_back(try_scenario("exactly-once", ending));
      if (tried.back().none_failed()) return ending;
    }
    const bool only_discards = tried.front().failures == std::set<std::string>{"lost-task"};
    if (only_discards && try_scenario("exactly-once").failures.empty()) return {};
    const auto works = std::ranges::find(tried, true, &Endings::some_passed);
    return works == tried.end() ? endings.front() : endings[works - tried.begin()];
  }

  // A destructor that hangs has tried to end the pool; one that fails otherwise has not.
  bool destructor_suffices() const {
    Endings endings = try_scenario("start-stop");
    endings.failures.erase("stuck-shutdown");
    return endings.failures.empty() && endings.some_passed;
  }

  // It is a design if it takes no preemption, and if a child and another thread's task are treated
  // alike. In both programs the later task is still blocked when the wait should return.
  bool wait_ignores_later_tasks() const {
    if (!offer_.wait || std::ranges::count(check_.promises, "wait-for-children") != 0) return false;
    const auto without_preemption = [this](const Writer& program) {
      checker::Job job = probing_job({program.text()});
      job.strategy = checker::Strategy::follow;
      return usage_.executable.search({program.text()}, job);
    };
    Writer child(offer_, 2);
    child.task(1, {{Op::block}});
    Writer other = child;
    child.task(0, {{Op::submit, 1}}).add(Op::submit, 0).add(Op::wait);
    const report::Result with_child = without_preemption(child);
    if (!with_child.failure || with_child.failure->kind != "early-wait") return false;
    other.task(0, {{Op::block}}).add(Op::submit, 0).add(Op::await_start, 0);
    other.fork(1, {{Op::submit, 1}, {Op::release, 0}}).add(Op::wait).add(Op::join, 1);
    return without_preemption(other).verdict == report::Verdict::no_bug_found;
  }

  // Each of these is a design only if every execution shows it.
  void find_pause_and_resize() {
    offer_.resize = take_first("resize", names_for(Role::resize, facts_["counted-method"]));
    offer_.pause = !methods(Role::resume).empty() && take_first("pause", methods(Role::pause)) &&
                   take_first("resume", methods(Role::resume));
    if (offer_.resize) {
      Writer program(offer_, 2);
      program.add(Op::resize, 1);
      for (const int first : {0, 2}) {
        program.task(first, {{Op::block}}).task(first + 1, {{Op::block}});
        for (const Op op : {Op::submit, Op::await_start, Op::release, Op::await}) {
          program.each(op, first, first + 2);
        }
      }
      set("never-shrinks", try_program(program.text()).none_failed());
      offer_.grows_at_once = check_.may_come_to("programs") && grows_at_once();
    }
    if (!offer_.pause) return;
    Writer paused(offer_, 1);
    paused.add(Op::pause).add(Op::submit, 0);
    offer_.pause_is_unmodelled = try_program(paused.text(), 1).unsupported;
    offer_.pause = offer_.pause_is_unmodelled.empty();
    const auto never_returns = [&](Op op, int number) {
      if (!offer_.pause) return false;
      const Endings endings = try_program(Writer(paused).add(op, number).text());
      return !endings.some_passed && (endings.blocks("stuck-wait") || endings.blocks("stuck-call"));
    };
    set("wait-outlasts-pause", !offer_.wait || never_returns(Op::wait, 0));
    offer_.resize_drains = offer_.resize && never_returns(Op::resize, 2);
    if (!offer_.pause || !check_.may_come_to("programs")) return;
    Writer twice(offer_, 1);
    twice.add(Op::pause).add(Op::pause).add(Op::resume).add(Op::resume);
    offer_.pause_repeats = always_passes(twice.add(Op::submit, 0).add(Op::await, 0));
    offer_.waits_while_paused = !settings_.contains("wait-outlasts-pause") && waits_while_paused();
  }

  // Whether a wait also ignores a task that was queued before the pause, and leaves the pause on.
  bool waits_while_paused() const {
    Writer program(offer_, 1);
    const int workers = program.workers();
    for (int task = 0; task < workers; ++task) program.task(task, {{Op::block}});
    program.each(Op::submit, 0, workers).each(Op::await_start, 0, workers);
    program.add(Op::submit, workers).add(Op::pause).add(Op::submit, workers + 1);
    program.each(Op::release, 0, workers).each(Op::await, 0, workers).add(Op::wait).add(Op::resume);
    const Endings endings = try_program(program.each(Op::await, workers, workers + 2).text());
    return endings.some_passed && !endings.failures.contains("ran-while-paused");
  }

  void find_restart() {
    if (!offer_.shutdown) return;
    const std::vector<std::string>& counted = facts_["counted-method"];
    std::vector<std::string> names = facts_["method"];
    names.insert(names.end(), counted.begin(), counted.end());
    std::erase_if(names, [](const std::string& name) { return !has_word(name, "start restart"); });
    offer_.restart =
        take_first("restart", settings_.contains("start") ? std::vector{settings_["start"]}
                                                          : names_for(Role::start, names));
    if (!offer_.restart) return;
    const std::string& name = settings_["restart"];
    offer_.restart_takes_size = std::ranges::count(counted, name) != 0 &&
                                (std::ranges::count(facts_["method"], name) == 0 ||
                                 !has_word(usage_.calls["constructor"], "workers"));
    offer_.shutdown_repeats =
        check_.may_come_to("programs") &&
        always_passes(Writer(offer_, 1).add(Op::shutdown).add(Op::shutdown).add(Op::end));
  }

  // A pool that guards each of these cases is meant to be controlled from several threads.
  void find_shared_control() {
    if (!offer_.resize || !offer_.shutdown || !check_.may_come_to("resize-race")) return;
    const auto survives = [this](const contract::Program& other, const contract::Program& own) {
      Writer program(offer_, 1);
      program.add(Op::submit, 0);
      if (!other.empty()) program.fork(1, other);
      for (const contract::Step& step : own) program.add(step.op, step.number);
      return always_passes(program.add(Op::end));
    };
    offer_.is_controlled_by_any = survives({{Op::shutdown}}, {{Op::shutdown}}) &&
                                  survives({{Op::resize, 2}}, {{Op::resize, 1}}) &&
                                  survives({}, {{Op::shutdown}, {Op::resize, 2}});
  }

  bool grows_at_once() const {
    Writer program(offer_, 2);
    program.add(Op::resize, 1).task(0, {{Op::block}}).add(Op::submit, 0).add(Op::await_start, 0);
    return always_passes(program.add(Op::resize, 2).add(Op::release, 0).add(Op::await, 0));
  }

  bool always_passes(const Writer& program) const {
    const Endings endings = try_program(program.text());
    return endings.none_failed() && endings.unsupported.empty();
  }

  // A capacity may be rounded up, and a C adapter is given one whether or not the pool takes it.
  void find_whether_it_fills() {
    constexpr int few = 2 * contract::tight_capacity + 2;
    if (!may_come_to_any({"full-queue", "blocked-submitters", "programs"})) return;
    Writer program(offer_, 1, offer_.knows_size ? contract::rule::bound : 0,
                   contract::tight_capacity);
    const int held = program.workers();
    program.hold(0, held).each(Op::insist, held, held + few).each(Op::release, 0, held);
    const Endings endings = try_program(program.each(Op::await, 0, held + few).text(), 4);
    offer_.fills_when_tight = !endings.none_failed() || !endings.some_passed;
  }

  // Finds where the queue is full, if anything happens there.
  void find_backlog() {
    const auto endings_at = [this](int backlog) {
      return try_program(contract::backlog_program(offer_, backlog, 0), 1);
    };
    if (!may_come_to_any({"burst", "blocked-submitters", "programs"})) return;
    const auto holds = [&](int backlog) { return endings_at(backlog).none_failed(); };
    Reach reach = pool_.hints.reach;
    const int shortest_failing = least_that_fails(1, reach, holds).value_or(1);
    if (shortest_failing == 1) return;
    const bool blocks = endings_at(shortest_failing).blocks("backlog-blocks");
    offer_.backlog = shortest_failing - (blocks ? 1 : 0);
    offer_.blocks_after = blocks ? offer_.backlog : 0;
    const int running = offer_.chooses_size ? 1 : offer_.workers;
    offer_.room = std::clamp(shortest_failing - 1 - running, 0, offer_.room);
  }

  // A pool that fails a short backlog is better explained by that.
  void find_failing_run() {
    constexpr int samples = 4;
    if (!check_.may_come_to("burst")) return;
    for (const std::string& program : contract::long_runs(offer_)) {
      const Endings endings = try_program(program, samples);
      if (endings.blocks("backlog-blocks")) return;
      if (endings.failures.empty()) continue;
      if (try_scenario("burst").none_failed()) offer_.failing_run = program;
      return;
    }
  }

  const BuiltPool& pool_;
  const PoolCheck& check_;
  std::map<std::string, std::vector<std::string>> facts_;
  Usage usage_;
  Settings& settings_ = usage_.executable.settings;
  contract::Offer& offer_ = usage_.offer;
};

}  // namespace

Usage find_usage(const BuiltPool& pool, const PoolCheck& check) {
  return Prober(pool, check).run();
}

}  // namespace lifeguard::gate
