#include "tools/gate/tours.hpp"

#include <algorithm>

namespace lifeguard::gate {
namespace {

constexpr int samples_of_a_condition = 8;
// No subject turns a use down like this.
constexpr std::string_view corruptions =
    "out-of-bounds use-after-free double-free uninitialised misuse data-race";

int threads_started(const Executable& executable, const std::string& program) {
  checker::Job job = probing_job({program});
  job.strategy = checker::Strategy::follow;
  job.explain = true;  // For the trace.
  const report::Result result = executable.search({program}, job);
  return result.trace ? static_cast<int>(result.trace->threads.size()) - 1 : 0;
}

}  // namespace

bool declines(const Executable& executable, const std::string& program,
              const contract::Tour& tour) {
  const Executable reporting = executable.with({{"reports-end", "1"}});
  Endings endings = probe(reporting, {program}, 1);
  if (!endings.is_endless && (endings.outcome.empty() || !tour.declining_failures.empty()))
    endings = probe(reporting, {program}, samples_of_a_condition);
  if (!endings.unsupported.empty() || endings.is_endless) return true;
  const auto fails_as = [&endings](std::string_view kinds) {
    return std::ranges::any_of(endings.failures,
                               [&](const std::string& kind) { return is_listed(kind, kinds); });
  };
  if (!tour.declining_failures.empty()) return fails_as(tour.declining_failures);
  if (!endings.outcome.empty() || fails_as(corruptions)) return false;
  return tour.threads == 0 || threads_started(executable, program) < tour.threads;
}

std::vector<contract::Tour> admitted(std::vector<contract::Tour> tours,
                                     const Executable& executable, int jobs) {
  support::in_parallel(tours.size(), jobs, [&](std::size_t index) {
    contract::Tour& tour = tours[index];
    const auto is_declined = [&](const std::string& each) {
      return declines(executable, each, tour);
    };
    if (std::ranges::any_of(tour.conditions, is_declined)) return tour.programs.clear();
    tour.programs.insert(tour.programs.end(), tour.conditions.begin(), tour.conditions.end());
  });
  std::erase_if(tours, [](const contract::Tour& tour) { return tour.programs.empty(); });
  return tours;
}

}  // namespace lifeguard::gate
