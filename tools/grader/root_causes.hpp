// Makes a fault that shows in many tests cost its points once.
#pragma once

#include <vector>

#include "tools/grader/rubric.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::course {

struct Judgement {
  std::vector<report::Result> faults;  // Failures that the search went past.
  report::Result result;               // What it found behind them.
};

// The last name in what the step uses: "stop" in "pool->stop".
std::string field_in(const report::Step& step);

// Takes a judgement for each test. Returns a result for each test, and then one for each of the
// rubric's deductions that applies. A fault with no deduction costs the cheapest test that shows
// it.
std::vector<report::Result> charge_faults_once(const Rubric& rubric,
                                               const std::vector<Judgement>& judgements);

}  // namespace lifeguard::course
