#pragma once

#include <cstdint>
#include <string>

#include "checker/hooks/os/file_layer.hpp"

namespace lifeguard::checker {

// Takes the file system's step, and returns the path in full.
std::string enter_at(int folder, const char* path, std::uintptr_t site);
// Null, with errno set, if there is nothing at the path.
Inode* find_or_fail(const std::string& path);
// Answers an errno value.
int create_inode(const std::string& path, Inode::Kind kind, mode_t mode);

// Null unless the descriptor is that of a file on disk.
Inode* inode_at(int descriptor);

// As openat().
int open_path(int folder, const char* path, int flags, mode_t mode, std::uintptr_t site);
int open_unnamed_file(std::uintptr_t site);

}  // namespace lifeguard::checker
