// A queue's client programs: those of the named scenarios, and the grammar of all the others.
#pragma once

#include <string_view>

#include "models/contract/clause.hpp"
#include "models/contract/grammar.hpp"
#include "models/queues/plan.hpp"

namespace lifeguard::queues {

contract::Scenario queue_scenario(std::string_view name, const Offer& offer);

contract::Grammar queue_grammar(const Offer& offer, const contract::Lapses& lapses);

}  // namespace lifeguard::queues
