// Works out, from their declarations, how to call the functions of a queue that no scenario needs.
#pragma once

#include <string>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// "clear", "size", "empty" or "query". Empty for any other function.
std::string asking_role(const Declaration& function);

// Calls of members of Shape in models/queues/shape.hpp, such as `asks("size", ...)`.
std::vector<std::string> other_queue_calls(const Declaration& queue);

// Whether it is an emplace() beside a push(), which the scenarios leave to the tours.
bool is_spare_emplace(const Declaration& function, const Declaration& queue);

}  // namespace lifeguard::gate
