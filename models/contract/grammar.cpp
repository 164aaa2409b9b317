#include "models/contract/grammar.hpp"

#include <algorithm>

#include "models/contract/builder.hpp"

namespace lifeguard::contract {
namespace {

std::vector<int> calls_of_moves() {
  std::vector<int> calls(static_cast<int>(Move::count), 1);
  calls[static_cast<int>(Move::restart)] = 2;
  calls[static_cast<int>(Move::submit_parent)] = 2;
  calls[static_cast<int>(Move::submit_waiter)] = 3;
  calls[static_cast<int>(Move::submit_awaiter)] = 3;
  calls[static_cast<int>(Move::grow_while_busy)] = 3;
  calls[static_cast<int>(Move::other_submits_and_waits)] = 2;
  calls[static_cast<int>(Move::other_fills_queue)] = tight_capacity + 1;
  return calls;
}

}  // namespace

Grammar pool_grammar(const Offer& offer, const Lapses& lapses, const Lapses& excused) {
  Terms terms{offer, lapses, excused};
  const auto add_setups = [&](int workers, std::initializer_list<Ending> endings) {
    for (const bool tight : {false, true}) {
      if (tight && !(offer.chooses_capacity && terms.holds("full-queue"))) continue;
      for (const Ending ending : endings) terms.setups.push_back({workers, tight, ending});
    }
  };
  std::set<int> sizes{offer.workers};
  if (offer.chooses_size) sizes.insert(1);
  for (const int size : sizes) add_setups(size, {Ending::at_once, Ending::settled});
  const int small_setups = static_cast<int>(terms.setups.size());
  for (const int size : sizes) add_setups(size, {Ending::examined});
  if (offer.chooses_size) add_setups(offer.workers + 1, {Ending::settled, Ending::examined});

  const auto write = [terms](const Sketch& sketch) -> std::optional<std::string> {
    const auto waiters = std::ranges::count(sketch.moves, static_cast<int>(Move::submit_waiter));
    Builder builder(terms, terms.setups[sketch.setup], waiters != 0);
    for (const int move : sketch.moves) {
      if (!builder.take(static_cast<Move>(move))) return std::nullopt;
    }
    return builder.finish();
  };
  return {.setups = static_cast<int>(terms.setups.size()),
          .small_setups = small_setups,
          .calls = calls_of_moves(),
          .usual_calls = 2,
          .write = write};
}

}  // namespace lifeguard::contract
