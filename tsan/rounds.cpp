#include "tsan/rounds.hpp"

#include <atomic>
#include <exception>
#include <thread>

#include "models/contract/oracle.hpp"
#include "tsan/conductor.hpp"

namespace lifeguard::tsan {

void run_rounds(exhibits::Scenario scenario, exhibits::Workload workload, int rounds) {
  std::set_terminate([] { oracle::fail("terminate", "std::terminate was called"); });
  std::atomic<int> rounds_done = 0;
  std::thread player([&] {
    for (; rounds_done < rounds; ++rounds_done) scenario(workload);
  });
  if (conduct(rounds_done, rounds) == Ending::deadlock) {
    oracle::fail("deadlock", "every thread is asleep");
  }
  player.join();
}

}  // namespace lifeguard::tsan
