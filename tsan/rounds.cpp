// The main() of an exhibit on real threads. It repeats the scenario until it fails:
//
//   PROGRAM EXHIBIT naive|fixed WORKERS TASKS ROUNDS
#include <atomic>
#include <exception>
#include <string>
#include <thread>

#include "models/contract/oracle.hpp"
#include "models/exhibits/exhibit.hpp"
#include "tsan/conductor.hpp"

int main(int argc, char** argv) {
  using namespace lifeguard;
  const exhibits::Request request = exhibits::parse_request(argc, argv);
  const int rounds = argc > 5 ? std::stoi(argv[5]) : 1;
  std::set_terminate([] { oracle::fail("terminate", "std::terminate was called"); });

  std::atomic<int> rounds_done = 0;
  std::thread player([&] {
    for (; rounds_done < rounds; ++rounds_done) request.scenario(request.workload);
  });
  if (tsan::conduct(rounds_done, rounds) == tsan::Ending::deadlock) {
    oracle::fail("deadlock", "every thread is asleep");
  }
  player.join();
}
