#include "tools/gate/queue_contract.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/queues/programs.hpp"
#include "tools/gate/queue_long_runs.hpp"
#include "tools/gate/queue_source.hpp"
#include "tools/gate/queue_usage.hpp"
#include "tools/gate/tours.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::gate {
namespace {

// The names of the calls of each kind.
std::map<std::string, std::string> roles_in(const QueueUsage& usage) {
  const queues::Offer& offer = usage.offer;
  std::map<std::string, std::string> roles{{"constructor", usage.constructor}};
  const auto add = [&](const char* role, const std::vector<int>& calls) {
    std::set<std::string> names;
    for (const int call : calls) {
      names.insert(usage.calls[call].name +
                   (usage.calls[call].takes_newest ? "(), newest first" : "()"));
    }
    if (!names.empty()) roles[role] = fmt::format("{}", fmt::join(names, ", "));
  };
  add(offer.sizes[0].room == 0 || offer.push_needs_room ? "push" : "blocking-push",
      offer.sure_pushes);
  add("try-push", offer.try_pushes);
  add("blocking-pop", offer.blocking_pops);
  add("try-pop", offer.try_pops);
  add("steal", offer.steals);
  if (offer.close) add("close", {*offer.close});
  return roles;
}

std::vector<std::string> describe_queue(const BuiltQueue& queue, const QueueUsage& usage) {
  const queues::Offer& offer = usage.offer;
  const queues::Size& size = offer.sizes[0];
  std::vector<std::string> lines{fmt::format(
      "Queue: {}({}), {}", queue.name, usage.constructor.empty() ? "" : std::to_string(size.asked),
      size.room != 0 ? "which holds " + report::counted(size.room, "item")
      : usage.items_taken == 0
          ? "which is declared to have no bound"
          : "which takes " + report::counted(usage.items_taken, "item") + " without filling up")};
  const std::map<std::string, std::string> roles = roles_in(usage);
  for (const auto& [role, heading] : {std::pair{"push", "Push"},
                                      {"blocking-push", "Push, waiting for room"},
                                      {"try-push", "Push, or fail"},
                                      {"blocking-pop", "Pop, waiting for an item"},
                                      {"try-pop", "Pop, or fail"},
                                      {"steal", "Steal"},
                                      {"close", "Close"}}) {
    if (roles.contains(role)) lines.push_back(fmt::format("{}: {}", heading, roles.at(role)));
  }
  if (usage.executable.settings.contains("drops")) lines.back() += ", which may discard the items";
  lines.push_back(offer.steals.empty()
                      ? fmt::format("Threads: {} and {}",
                                    report::counted(offer.producers, "producer"),
                                    report::counted(offer.consumers, "consumer"))
                      : fmt::format("Threads: the owner, and {} that steal", offer.consumers));
  return lines;
}

}  // namespace

Contract queue_contract(const BuiltQueue& queue, const PoolCheck& check) {
  QueueUsage usage = find_queue_usage(queue, check);
  if (usage.offer.close) {
    const Programs late = queues::queue_scenario("late-push", usage.offer).programs;
    usage.offer.refuses_late_push = probe(usage.executable, late).failures.empty();
  }
  // Whoever declares the calls also says how many items the queue must hold.
  if (check.queue_calls.empty() && check.may_come_to("sequential"))
    usage.offer.failing_run = find_failing_run(queue, usage);
  Contract found{.executable = usage.executable,
                 .name = queue.name,
                 .detected = describe_queue(queue, usage),
                 .calls = roles_in(usage)};
  found.tours = admitted(queues::queue_tours(usage.offer, usage.variations, usage.other_calls),
                         usage.executable, check.job.jobs);
  const bool pops_front = std::ranges::count(usage.calls, "front", &QueueCall::form) != 0;
  note_calls_not_made(
      queue.members,
      fmt::format("{} {}", fmt::join(found.detected, " "), pops_front ? "front" : ""), found);
  found.scenario = [offer = usage.offer](std::string_view name, int /*workers*/, int /*tasks*/) {
    return queues::queue_scenario(name, offer);
  };
  found.grammar = [offer = usage.offer](const auto& lapses, const auto& /*excused*/) {
    return queues::queue_grammar(offer, lapses);
  };
  found.can_run = [calls = usage.calls](const std::string& program) {
    return std::ranges::all_of(
        contract::steps_of<queues::Op>(program), [&](const queues::Step& step) {
          const bool closes = step.op == queues::Op::close;
          const bool empties = step.op == queues::Op::empty || step.op == queues::Op::take_rest;
          if (is_other_call(step.op)) return step.number < std::ssize(calls);
          if (!is_push(step.op) && !is_pop(step.op) && !closes && !empties) return true;
          if (step.number >= std::ssize(calls)) return false;
          const std::string& role = calls[step.number].role;
          return role.ends_with("push") == is_push(step.op) && (role == "close") == closes;
        });
  };
  found.source_code = [queue, usage](const std::string& program, const std::string& /*kind*/) {
    return queue_source(contract::steps_of<queues::Op>(program), queue, usage);
  };
  return found;
}

}  // namespace lifeguard::gate
