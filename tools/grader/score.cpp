#include "tools/grader/score.hpp"

#include <algorithm>
#include <cmath>

#include "tools/report/verdict.hpp"

namespace lifeguard::course {
namespace {

// Tenths of a point do not add up exactly in binary.
double rounded(double points) { return std::round(points * 1e6) / 1e6; }

}  // namespace

bool passed(const report::Result& test) { return report::exit_code(test) == report::exit_pass; }

bool all_passed(const report::Result& graded) {
  return std::ranges::all_of(graded.scenarios, passed);
}

const Penalty* deduction_for(const Rubric& rubric, const std::string& failure) {
  const auto found = std::ranges::find(rubric.deductions, failure, &Penalty::failure);
  return found == rubric.deductions.end() ? nullptr : &*found;
}

double possible_points(const Rubric& rubric) {
  double points = 0;
  for (const RubricTest& test : rubric.tests) points += test.points;
  return rounded(points);
}

Score score_of_entry(const Rubric& rubric, const report::Result& graded, std::size_t entry) {
  const report::Result& result = graded.scenarios.at(entry);
  if (entry < rubric.tests.size()) {
    return {passed(result) ? rubric.tests[entry].points : 0, rubric.tests[entry].points};
  }
  const Penalty* deduction = result.failure ? deduction_for(rubric, result.failure->kind) : nullptr;
  if (deduction == nullptr) return {0, 0};
  // Tests that could not be judged behind the fault have paid for it already.
  double price = deduction->points;
  for (std::size_t test = 0; test < rubric.tests.size(); ++test) {
    const std::optional<report::Failure>& failure = graded.scenarios[test].failure;
    if (failure && failure->kind == deduction->failure) price -= rubric.tests[test].points;
  }
  return {0 - std::max(0.0, rounded(price)), 0};
}

Score score(const Rubric& rubric, const report::Result& graded) {
  double points = 0;
  for (std::size_t i = 0; i < graded.scenarios.size(); ++i)
    points += score_of_entry(rubric, graded, i).earned;
  Score total{std::max(0.0, rounded(points)), possible_points(rubric)};
  for (const Penalty& cap : rubric.caps) {
    const auto shows_it = [&](const report::Result& test) {
      return test.failure && test.failure->kind == cap.failure;
    };
    if (cap.points < total.earned && std::ranges::any_of(graded.scenarios, shows_it)) {
      total.earned = cap.points;
      total.capped_by = cap.failure;
    }
  }
  return total;
}

}  // namespace lifeguard::course
