#pragma once

#include <cstdint>
#include <optional>

#include "checker/explain/objects.hpp"

namespace lifeguard::explain {

// How many items the std::vector, deque, queue or stack around this place holds just now.
std::optional<std::size_t> items_in_container(Place place, std::size_t size);

}  // namespace lifeguard::explain
