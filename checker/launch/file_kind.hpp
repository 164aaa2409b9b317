// What a file that the user names is, going by its extension.
#pragma once

#include <filesystem>

namespace lifeguard::checker {

enum class FileKind { c, cpp, header, binary, unknown };

FileKind kind_of(const std::filesystem::path& file);

// Throws UserError if the file cannot be read, is of no known kind, or is not text that compiles.
void check_source(const std::filesystem::path& file);

}  // namespace lifeguard::checker
