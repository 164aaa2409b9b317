// Runs the named scenarios on real threads, with one of our own pools. POOL names the class.
#include <array>
#include <lifeguard/simple_pool.hpp>
#include <lifeguard/thread_pool.hpp>
#include <string>

#include "models/contract/catalogue.hpp"
#include "models/contract/client.hpp"
#include "models/contract/scenarios.hpp"
#include "models/contract/shape.hpp"

lifeguard::contract::Subject lifeguard::contract::subject() {
  return Shape<POOL>::describe(LIFEGUARD_CONSTRUCTOR(workers))
      .submits(LIFEGUARD_MEMBER(post))
      .gives_futures(LIFEGUARD_MEMBER(submit))
      .attempts(LIFEGUARD_MEMBER(try_post))
      .has(LIFEGUARD_MEMBER(wait), LIFEGUARD_MEMBER(shutdown))
      .subject;
}

int main() {
  using namespace lifeguard::contract;
  constexpr int rounds = 20;
  std::array<std::string, 3> words{"", "wait=wait", "shutdown=shutdown"};
  std::array argv{words[0].data(), words[1].data(), words[2].data()};
  const Subject pool = subject();
  const Settings settings(pool, Arguments(argv.size(), argv.data()));
  const Offer offer{.workers = 3,
                    .tasks = 30,
                    .futures = true,
                    .attempts = static_cast<bool>(pool.attempt),
                    .tracks_copies = true,
                    .wait = true,
                    .shutdown = true,
                    .shutdown_is_optional = true};
  for (const Clause& clause : catalogue) {
    if (clause.on_request || !clause.policy.is_among_all || clause.name == generated_programs.name)
      continue;
    for (const std::string& program : pool_scenario(clause.name, offer).programs) {
      for (int round = 0; round < rounds; ++round) Client(settings, steps_of<Op>(program)).run();
    }
  }
}
