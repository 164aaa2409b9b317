// Scenarios for what SimplePool promises beyond the contract.
//
//   lifeguard run models/simple_pool/scenarios.cpp --arg SCENARIO -- -I. -Ipool/include
#include <lifeguard/simple_pool.hpp>
#include <stdexcept>

#include "models/contract/named_scenario.hpp"

namespace {

namespace oracle = lifeguard::oracle;

void failures_are_counted() {
  lifeguard::SimplePool pool(2);
  for (int task = 0; task < 2; ++task) pool.post([] { throw std::runtime_error("broken"); });
  if (pool.failed_tasks() > 2) oracle::fail("wrong-count", "more tasks failed than were posted");
  pool.wait();
  if (pool.failed_tasks() != 2) oracle::fail("wrong-count", "a failure was not counted");
}

void future_outlives_pool() {
  auto future = lifeguard::SimplePool(1).submit([] { return 7; });
  if (future.get() != 7) oracle::fail("wrong-result", "the future lost its value");
}

void task_cannot_wait_for_itself() {
  lifeguard::SimplePool pool(1);
  try {
    pool.submit([&pool] { pool.wait(); }).get();
  } catch (const std::logic_error&) {
    return;
  }
  oracle::fail("wrong-result", "wait() in a task did not throw");
}

}  // namespace

int main(int argc, char** argv) {
  oracle::run_named(argc, argv,
                    {
                        {"failure-count", failures_are_counted},
                        {"late-get", future_outlives_pool},
                        {"self-wait", task_cannot_wait_for_itself},
                    });
}
