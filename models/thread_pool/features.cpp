// Scenarios for the headers that build on lifeguard::ThreadPool. It is run like scenarios.cpp.
#define LIFEGUARD_POOL_TUNABLE

#include "models/thread_pool/continuations.hpp"
#include "models/thread_pool/groups.hpp"
#include "models/thread_pool/loops.hpp"
#include "models/thread_pool/process.hpp"
#include "models/thread_pool/program.hpp"

int main(int argc, char** argv) {
  using namespace lifeguard::pool_scenarios;
  static constexpr Scenario scenarios[] = {
      {"group-wait", group_wait},
      {"group-growing", group_growing},
      {"group-nested", group_nested},
      {"group-swept", group_swept},
      {"group-waiters", group_waiters},
      {"group-shared", group_shared},
      {"group-recursion", group_recursion},
      {"group-outliving", group_outliving},
      {"group-orphan", group_orphan},
      {"group-late-child", group_late_child},
      {"group-collectors", group_collectors},
      {"group-cancel", group_cancel},
      {"group-errors", group_errors},
      {"group-self-wait", group_self_wait},
      {"priority-order", priority_order},
      {"priority-overlap", priority_overlap},
      {"loop", loop_once},
      {"loop-overlap", loop_overlap},
      {"loop-beside-task", loop_beside_task},
      {"loop-nested", loop_nested},
      {"loop-errors", loop_errors},
      {"loop-shutdown", loop_shutdown},
      {"then", then_get},
      {"then-nested", then_nested},
      {"then-chain", then_chain},
      {"spare-slabs", spare_slabs},
      {"then-order", then_order},
      {"then-shutdown", then_shutdown},
      {"then-across", then_across},
      {"then-discard", then_discard},
      {"when-all", all_of_two},
      {"when-all-tuple", all_of_tuple},
      {"std-future", standard_future},
      {"coroutine", coroutine_get},
      {"coroutine-discard", coroutine_discard},
      // Not in scenarios.cpp, because Relacy runs those and cannot leave a thread behind.
      {"forked-child", forked_child},
  };
  run_named(argc, argv, scenarios);
}
