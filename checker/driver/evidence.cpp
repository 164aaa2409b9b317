// A pass needs evidence: that an execution got to its end, that a test ran, and that the program
// took nothing from outside of which the search saw only one value.
#include <fmt/core.h>

#include <list>

#include "checker/driver/child.hpp"
#include "checker/driver/session.hpp"
#include "checker/search/playback.hpp"

namespace lifeguard::checker {
namespace {

using report::Verdict;

// Runs one fixed schedule. Its `outcomes` hold hashes of all that it computed and of its path.
report::Result witness(const Session& session, std::uint64_t clock_shift) {
  const CapturedOutput output;
  port.clock_shift = clock_shift;
  Session unchecked = session;
  unchecked.junk.only.emplace();
  Machine& machine =
      start_machine(unchecked, 0,
                    feature::of_behaviour & ~(feature::history | feature::of_start_up |
                                              feature::long_delays | feature::unsafe_handlers));
  const Execution& execution = machine.execution();
  machine.hash_path();
  machine.boot();
  // The search has looked for races. Recording every access again could take long enough for the
  // watchdog to stop one witness, and not the other.
  if (port.booted) machine.restart(Fidelity::sampling);
  Campaign campaign(machine, {});
  Playback playback(campaign);
  std::uint64_t hash = 0;
  // Often at first, then less and less: a large program's memory takes long to hash.
  for (int steps = 1; steps < 2000 && playback.is_running(); steps += 1 + steps / 4) {
    machine.fingerprint(Detail::values, {});
    hash = hash_of(hash, execution.world.hash_contents(), playback.shape());
    if (playback.is_stuck()) break;
    playback.go_on(1 + steps / 4);
  }
  report::Result seen = with_verdict(Verdict::no_bug_found, output.text());
  seen.outcomes = {{"values", hash_of(hash, port.read_from_disk)},
                   {"path", hash_of(execution.path_hash, playback.shape())},
                   {"reads clock", execution.time.has_been_read_by_program()}};
  return seen;
}

std::vector<report::Result> witnesses(const Session& session,
                                      const std::vector<std::uint64_t>& clock_shifts) {
  std::list<Child> children;
  for (const std::uint64_t shift : clock_shifts)
    children.emplace_back([&] { return witness(session, shift); });
  std::vector<report::Result> seen;
  for (Child& child : children) seen.push_back(child.wait());
  return seen;
}

// Whole seconds, and the last digits. Those between decide how a timespec carries.
bool path_depends_on_clock(const Session& session, std::uint64_t usual_path) {
  std::vector<std::uint64_t> shifts;
  for (std::uint64_t run = 1; run <= 6; ++run)
    shifts.push_back(run * run * run * one_second + run * 151);
  return std::ranges::any_of(witnesses(session, shifts), [&](report::Result& seen) {
    return seen.outcomes["path"] != usual_path;
  });
}

// As GoogleTest, Catch2 and doctest put it.
bool says_no_test_ran(std::string_view output) {
  constexpr std::array phrases{"] Running 0 tests from 0 test", "No tests ran",
                               "[doctest] test cases: 0 |"};
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return output.find(phrase) != std::string_view::npos; });
}

report::Result demoted(report::Result result, Verdict verdict, std::string reason) {
  result.verdict = verdict;
  result.shard_complete = false;
  result.reason = std::move(reason);
  return result;
}

}  // namespace

report::Result check_evidence(const Session& session, report::Result result) {
  const SharedStatus& status = shared_status();
  if (!result.shard_complete) {
    if (result.verdict != Verdict::no_bug_found || status.some_execution_ended ||
        status.interrupted)
      return result;
    result.over_limit = status.out_of_memory;
    result.out_of_budget = !result.over_limit;
    return demoted(result, Verdict::unsupported,
                   fmt::format("{} before any execution of the program had ended", what_ran_out()));
  }
  std::vector<report::Result> seen = witnesses(session, {0, 0});
  if (says_no_test_ran(seen[0].reason)) {
    return demoted(result, Verdict::error, "the program ran no test: does its filter match any?");
  }
  if (seen[0].verdict != Verdict::no_bug_found || seen[0].outcomes != seen[1].outcomes) {
    return demoted(
        result, Verdict::no_bug_found,
        "every schedule was covered, but the program is not deterministic: two runs of one "
        "schedule computed different values, so it reads something from outside, such as a "
        "device or a file that changes");
  }
  if (seen[0].outcomes["reads clock"] != 0 &&
      path_depends_on_clock(session, seen[0].outcomes["path"])) {
    return demoted(
        result, Verdict::no_bug_found,
        "every schedule was covered, but what the program does depends on the time of day, as "
        "when it seeds a generator from the clock, and only one time was tried");
  }
  return result;
}

}  // namespace lifeguard::checker
