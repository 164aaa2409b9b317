#include "tools/gate/pool_contract.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/contract/catalogue.hpp"
#include "models/contract/scenarios.hpp"
#include "tools/gate/comments.hpp"
#include "tools/gate/pool_source.hpp"
#include "tools/gate/tours.hpp"
#include "tools/gate/usage.hpp"

namespace lifeguard::gate {
namespace {

using contract::Op;

std::vector<std::string> detected_in(const BuiltPool& pool, const Usage& usage) {
  if (pool.c_interface) {
    return {fmt::format("Pool: {}, in C", pool.name),
            fmt::format("Calls: {}", fmt::join(pool.c_interface->functions, ", "))};
  }
  if (usage.calls.empty()) return {};
  const auto call = [&usage](const char* before, const char* role, const char* after = "") {
    const auto found = usage.calls.find(role);
    return found == usage.calls.end() ? "" : before + found->second + "()" + after;
  };
  const std::string& submit = usage.calls.at("submit");
  std::vector<std::string> lines{
      fmt::format("Pool: {}({}){}", pool.name, usage.calls.at("constructor"),
                  call(", then ", "start")),
      (submit.starts_with("::") ? fmt::format("Submit: {}(pool, task)", submit.substr(2))
                                : fmt::format("Submit: {}({})", submit, usage.submit_arguments)) +
          call("; futures from ", "future") + call("; also ", "attempt"),
      usage.offer.wait ? call("Wait: ", "wait") : "Wait: none",
      call("Pause: ", "pause") + call(", then ", "resume"),
      call("Resize: ", "resize"),
      usage.offer.restart ? "Restart: " + usage.executable.settings.at("restart") + "()" : "",
      "End: " + call("", "shutdown", ", then ") + call("", "join", ", then ") + "destruction"};
  std::erase(lines, "");
  return lines;
}

std::vector<Declaration> functions_of(const BuiltPool& pool) {
  std::vector<Declaration> functions = pool.declaration.members;
  if (pool.c_interface) {
    std::erase_if(functions, [&](const Declaration& function) {
      return !function.given && function.file != pool.c_interface->file;
    });
  }
  return functions;
}

// Most pools leave it to one thread to end them, so only one that claims more is held to it.
void take_at_its_word(const BuiltPool& pool, const Usage& usage, Contract& found) {
  if (!usage.offer.shutdown) return;
  const std::string call =
      pool.c_interface ? pool.c_interface->shutdown : usage.calls.at("shutdown");
  const std::string name = call.substr(0, call.find('('));
  std::string comments;
  for (const Declaration& member : pool.declaration.members) {
    if (member.name == name) comments += member.comment + ".\n";
  }
  const std::string words = promise_of_thread_safety(name, comments, pool.declaration.comment);
  if (words.empty()) return;
  found.promises.emplace_back(contract::one_thread_shuts_down.promise);
  found.detected.push_back(
      fmt::format("Promise: {}, as a comment says \"{}\"", found.promises.back(), words));
}

std::vector<contract::Tour> tours_of(Usage usage, const PoolCheck& check) {
  // What a clear has left behind shows in the waits that follow it.
  std::erase_if(usage.other_uses, [&](const contract::OtherUse& use) {
    return use.kind == contract::OtherUse::Kind::clear && !check.may_come_to("wait");
  });
  for (contract::OtherUse& use : usage.other_uses) {
    use.is_usual =
        std::ranges::any_of(usage.calls, [&](const auto& role) { return role.second == use.name; });
  }
  return admitted(contract::pool_tours(usage.offer, usage.other_uses), usage.executable,
                  check.job.jobs);
}

bool offers(const Usage& usage, contract::Step step) {
  const contract::Offer& offer = usage.offer;
  if (contract::is_other_call(step.op))
    return std::ranges::count(usage.other_uses, step.number, &contract::OtherUse::number) != 0;
  switch (step.op) {
    case Op::submit_for_future:
    case Op::get:
      return offer.futures;
    case Op::try_submit:
      return offer.attempts;
    case Op::wait:
      return offer.wait;
    case Op::pause:
    case Op::resume:
      return offer.pause;
    case Op::resize:
      return offer.resize;
    case Op::restart:
      return offer.restart;
    case Op::shutdown:
      return offer.shutdown;
    default:
      return true;
  }
}

}  // namespace

Contract pool_contract(const BuiltPool& pool, const PoolCheck& check) {
  const Usage usage = find_usage(pool, check);
  const auto offer_at = [offer = usage.offer, is_fixed = pool.size_is_fixed](int workers,
                                                                             int tasks) {
    contract::Offer sized = offer;
    if (!is_fixed) sized.workers = workers;
    sized.tasks = tasks;
    return sized;
  };
  Contract found{.executable = usage.executable,
                 .name = pool.name,
                 .detected = detected_in(pool, usage),
                 .calls = usage.calls};
  if (!found.detected.empty()) {
    if (check.takes_tours()) found.tours = tours_of(usage, check);
    note_calls_not_made(functions_of(pool),
                        fmt::format("{} lifeguard_unused_main", fmt::join(found.detected, " ")),
                        found);
  }
  if (!found.tours.empty() && usage.offer.most_workers != 0) {
    found.detected.push_back(
        fmt::format("Workers: at most {}, as its source says", usage.offer.most_workers));
  }
  take_at_its_word(pool, usage, found);
  found.scenario = [offer_at](std::string_view name, int workers, int tasks) {
    return contract::pool_scenario(name, offer_at(workers, tasks));
  };
  found.grammar = [offer = offer_at(check.workers, check.tasks)](const auto& lapses,
                                                                 const auto& excused) {
    return contract::pool_grammar(offer, lapses, excused);
  };
  found.can_run = [usage](const std::string& program) {
    return std::ranges::all_of(contract::steps_of<Op>(program),
                               [&](const contract::Step& step) { return offers(usage, step); });
  };
  found.source_code = [pool, usage](const std::string& program, const std::string& kind) {
    return pool_source(contract::steps_of<Op>(program), kind, pool, usage);
  };
  return found;
}

}  // namespace lifeguard::gate
