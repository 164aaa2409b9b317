// Scenarios for what lifeguard::ThreadPool promises beyond the contract.
//
//   lifeguard run models/thread_pool/scenarios.cpp --arg steal -- -I.
//
// program.hpp gives the other arguments.
#define LIFEGUARD_POOL_TUNABLE

#include "models/thread_pool/core.hpp"
#include "models/thread_pool/fairness.hpp"
#include "models/thread_pool/nesting.hpp"
#include "models/thread_pool/operating.hpp"
#include "models/thread_pool/overload.hpp"
#include "models/thread_pool/process.hpp"
#include "models/thread_pool/program.hpp"
#include "models/thread_pool/stopping.hpp"

int main(int argc, char** argv) {
  using namespace lifeguard::pool_scenarios;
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
      {"tiny-children", tiny_children},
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
      {"overtaking", overtaking},
      {"slow-start", slow_start},
      {"slow-growth", slow_growth},
      {"spin-for", spin_for},
      {"rival-submitters", rival_submitters},
      {"chain", chain},
      {"follow-up", follow_up},
      {"map-single-pass", map_single_pass},
      {"default-size", default_size},
      {"plug-in", plug_in},
  };
  run_named(argc, argv, scenarios);
}
