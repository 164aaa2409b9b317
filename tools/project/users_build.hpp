// What the instrumented build needs to know of the user's own, beyond its cache.
#pragma once

#include <filesystem>

namespace lifeguard::project {

// Copies the CMake scripts that were in the folder before it was configured, as Conan's are.
void copy_earlier_scripts(const std::filesystem::path& users, const std::filesystem::path& ours);

// Throws UserError if the two builds switch on different code, as they do if the project reads an
// environment variable that has changed.
void expect_same_switches(const std::filesystem::path& users, const std::filesystem::path& ours,
                          const std::filesystem::path& sources);

}  // namespace lifeguard::project
