// Small phrases that every part of a report spells the same way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/report/result.hpp"

namespace lifeguard::report {

// "12,345".
std::string grouped(std::uint64_t number);

// "1 preemption", "12,345 executions".
std::string counted(std::uint64_t count, std::string_view noun);

// "pool.hpp:21", or nothing if the line is unknown.
std::string short_location(const SourceLine& source);

// How long a proof would take, and how much shorter executions would have to be to fit the budget.
std::string outlook_in_words(double seconds_needed, double length_that_fits, int threads);

}  // namespace lifeguard::report
