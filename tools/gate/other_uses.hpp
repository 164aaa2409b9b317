// Works out, from their declarations, how to call the functions of a pool that no scenario needs.
#pragma once

#include <string>
#include <vector>

#include "models/contract/tours.hpp"
#include "tools/gate/c_members.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// They are numbered in order. A function is left out if any parameter's use is not evident.
std::vector<contract::OtherUse> other_uses_of(const Declaration& pool);

struct COtherUses {
  std::vector<contract::OtherUse> uses;
  std::string definition;  // Of the function in models/contract/c_other_call.h.
};

COtherUses other_uses_of(const std::vector<CMember>& functions, const std::string& handle);

// In C. Empty unless the parameter is a priority.
std::string usual_priority(const Parameter& parameter);

}  // namespace lifeguard::gate
