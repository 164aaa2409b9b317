// Stock Relacy, and what its three models share. Include it after every standard header: it makes
// macros of new, delete, assert and errno.
#pragma once

#include <relacy/relacy.hpp>

namespace lifeguard::relacy {

inline constexpr int workers = 2;

}  // namespace lifeguard::relacy
