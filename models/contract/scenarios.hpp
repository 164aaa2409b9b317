// The named scenarios, as client programs. catalogue.hpp says what each checks.
#pragma once

#include <string>
#include <string_view>

#include "models/contract/clause.hpp"
#include "models/contract/offer.hpp"

namespace lifeguard::contract {

Scenario pool_scenario(std::string_view name, const Offer& offer);

// The workers are held while a backlog builds up; two more tasks come as it starts to move.
std::string backlog_program(const Offer& offer, int backlog, int rules);

// Two threads block on a queue that holds Offer::blocks_after tasks, and then it starts to move.
std::string two_behind_a_full_queue(const Offer& offer);
inline constexpr int longest_proved_queue = 130;

std::string throwing_program(const Offer& offer, Thrown thrown);

}  // namespace lifeguard::contract
