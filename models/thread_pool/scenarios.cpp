// Scenarios for what lifeguard::ThreadPool promises beyond the contract.
//
//   lifeguard run models/thread_pool/scenarios.cpp --arg SCENARIO [--arg WORKERS --arg TASKS] --
//   -I.
#include <lifeguard/pool/completion_queue.hpp>
#include <lifeguard/thread_pool.hpp>

#include "models/thread_pool/core.hpp"
#include "models/thread_pool/nesting.hpp"
#include "models/thread_pool/operating.hpp"
#include "models/thread_pool/overload.hpp"
#include "models/thread_pool/stopping.hpp"

int main(int argc, char** argv) {
  using namespace lifeguard::pool_scenarios;
  struct Scenario {
    std::string_view name;
    void (*run)(Size);
  };
  static constexpr Scenario scenarios[] = {
      {"drain", drain},
      {"wait", wait_then_reuse},
      {"futures", futures},
      {"overlap", overlap},
      {"warm", warm},
      {"waiters", waiters},
      {"throwing", throwing},
      {"completions", completions},
      {"cancel", cancel},
      {"fork-join", fork_join},
      {"steal", steal},
      {"dependency", dependency},
      {"leftover", leftover},
      {"nested-completions", nested_completions},
      {"fetch-makes-room", fetch_makes_room},
      {"block", overloaded<lifeguard::Overload::block>},
      {"abort", overloaded<lifeguard::Overload::abort>},
      {"caller-runs", overloaded<lifeguard::Overload::caller_runs>},
      {"discard", overloaded<lifeguard::Overload::discard>},
      {"discard-oldest", overloaded<lifeguard::Overload::discard_oldest>},
      {"blocked-submitters", blocked_submitters},
      {"timed-submit", timed_submit},
      {"room-for-two", room_for_two},
      {"throwing-submitter", throwing_submitter},
      {"wait-for-guest", wait_for_guest},
      {"dropped-captures", dropped_captures},
      {"two-shutdowns", two_shutdowns},
      {"shutdown-drain", shutdown_race<lifeguard::Shutdown::drain>},
      {"shutdown-discard", shutdown_race<lifeguard::Shutdown::discard>},
      {"discard-child", discard_child},
      {"stop-request", stop_request},
      {"stop-then-destroy", stop_then_destroy},
      {"retire", retire},
      {"snapshot", snapshot},
      {"watchdog", watchdog},
      {"worker-local", worker_local},
  };
  const Size size = argc == 4 ? Size{std::stoul(argv[2]), std::stoi(argv[3])} : Size{};
  for (const Scenario& scenario : scenarios) {
    if (argc < 2 || scenario.name != argv[1]) continue;
    scenario.run(size);
    return 0;
  }
  lifeguard::oracle::fail("usage", "name a scenario with --arg");
}
