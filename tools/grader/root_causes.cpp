#include "tools/grader/root_causes.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/grader/score.hpp"

namespace lifeguard::course {
namespace {

using report::Result;

constexpr std::size_t steps_before_sleep = 12;

// "Pool::stop", so that two classes may each have a member of that name.
std::string variable_in(const report::Step& step) { return step.member_of + "::" + field_in(step); }

std::string raced_field(const Result& race) {
  std::string field;
  if (race.failure->kind != "data-race" || !race.trace) return field;
  for (const report::Step& step : race.trace->steps) {
    if (step.fatal && !field_in(step).empty()) field = variable_in(step);
  }
  return field;
}

// Whether a thread that sleeps for ever looked at the field just before.
bool sleeps_on(const Result& hang, const std::string& field) {
  if (field.empty() || !hang.trace) return false;
  for (const report::Wait& wait : hang.trace->waits) {
    std::size_t looked_at = 0;
    for (auto each = hang.trace->steps.rbegin(); each != hang.trace->steps.rend(); ++each) {
      const report::Step& step = *each;
      if (wait.action != "wait" || step.thread != wait.thread || ++looked_at > steps_before_sleep)
        continue;
      if (step.action == "read" && variable_in(step) == field) return true;
    }
  }
  return false;
}

// Races on one field are one cause, whatever object and lines each test meets it in. A stop flag
// that is set with no lock also loses a wake-up, and that is the same cause again.
std::string cause_of(const Result& fault, const std::vector<Judgement>& judgements,
                     const Rubric& rubric) {
  const auto race_on = [&](const std::string& field) {
    return deduction_for(rubric, "data-race") != nullptr ? "data-race" : "data-race " + field;
  };
  if (fault.failure->kind == "data-race") return race_on(raced_field(fault));
  for (const Judgement& judgement : judgements) {
    for (const Result& other : judgement.faults) {
      if (sleeps_on(fault, raced_field(other))) return race_on(raced_field(other));
    }
  }
  return fault.failure->kind;
}

struct Sighting {
  std::size_t test = 0;
  const Result* fault = nullptr;
};

}  // namespace

std::string field_in(const report::Step& step) {
  static const RE2 last_name(R"(([A-Za-z_]\w*)(?:\[\w*\])*$)");
  std::string field;
  RE2::PartialMatch(step.object, last_name, &field);
  return field;
}

std::vector<Result> charge_faults_once(const Rubric& rubric,
                                       const std::vector<Judgement>& judgements) {
  std::vector<Result> results;
  std::map<std::string, std::vector<Sighting>> causes;
  for (std::size_t test = 0; test < judgements.size(); ++test) {
    const Judgement& judgement = judgements[test];
    results.push_back(judgement.result);
    for (const Result& fault : judgement.faults)
      causes[cause_of(fault, judgements, rubric)].push_back({test, &fault});
    // What cannot be judged behind its fault has failed with it.
    if (!judgement.faults.empty() && !passed(judgement.result) && !judgement.result.failure) {
      results.back() = judgement.faults.front();
    }
  }

  for (const auto& entry : causes) {
    const std::string& cause = entry.first;
    const std::vector<Sighting>& sightings = entry.second;
    const Sighting payer = std::ranges::min(sightings, {}, [&](const Sighting& each) {
      const RubricTest& test = rubric.tests[each.test];
      return std::tuple(!cause.starts_with(each.fault->failure->kind), !passed(results[each.test]),
                        test.points == 0, test.points, test.visibility != "visible");
    });
    const std::string& kind = payer.fault->failure->kind;
    if (deduction_for(rubric, kind) != nullptr) {
      results.push_back(*payer.fault);
      results.back().name = "Deduction for " + kind;
    } else if (Result& paying = results[payer.test]; passed(paying)) {
      paying = *payer.fault;
    } else if (paying.failure && paying.failure->kind != kind) {
      paying.reason += fmt::format("{}Also {}: {}", paying.reason.empty() ? "" : ". ", kind,
                                   payer.fault->failure->message);
    }
    for (const Sighting& sighting : sightings) {
      Result& result = results[sighting.test];
      if (!passed(result)) continue;
      result.verdict = report::Verdict::no_bug_found;
      result.reason = fmt::format("judged behind {}, which costs points once", kind);
    }
  }
  return results;
}

}  // namespace lifeguard::course
