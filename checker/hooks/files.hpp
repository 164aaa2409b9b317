// Files, in a form that can be rolled back.
//
// A descriptor is a real one, opened once and never closed, whose position is kept in the checked
// heap. Nothing is ever written: a descriptor for writing is open on /dev/null.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace lifeguard::checker {

// Each answers as the system call does, and none but the first and last is a step.
int open_file(const char* path, int flags, std::uintptr_t site);
ssize_t read_file(int descriptor, void* bytes, std::size_t size);
off_t seek_file(int descriptor, off_t offset, int origin);
int close_file(int descriptor, std::uintptr_t site);

}  // namespace lifeguard::checker
