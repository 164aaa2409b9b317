// Writes the C++ file that hands a pool class to the contract: see models/contract/shape.hpp.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/contract/tours.hpp"
#include "tools/gate/pool_type.hpp"

namespace lifeguard::gate {

std::string subject_source(const PoolType& pool, const std::vector<std::filesystem::path>& includes,
                           bool passes_worker, const std::vector<contract::OtherUse>& others);

// The argument lists worth giving to the constructor, likeliest first.
std::vector<std::string> constructor_arguments(const PoolType& pool);

std::vector<std::string> member_names(const PoolType& pool);

}  // namespace lifeguard::gate
