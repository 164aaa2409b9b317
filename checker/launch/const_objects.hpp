// g++ leaves accesses to a `const` variable uninstrumented, even those of its own constructor and
// destructor once they are inlined. In `const Pool pool;` they can race with the pool's threads.
// Such a file has to be compiled without inlining, which slows the search, so only such a file is.
#pragma once

#include <filesystem>
#include <set>

namespace lifeguard::checker {

// The sources of this executable in which that could happen.
std::set<std::filesystem::path> sources_with_hidden_accesses(
    const std::filesystem::path& executable);

}  // namespace lifeguard::checker
