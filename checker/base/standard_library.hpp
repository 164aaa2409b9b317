// Tells libstdc++'s headers from the program's own.
#pragma once

#include <string_view>

namespace lifeguard::checker {

// Debian keeps the headers that differ between processors, the threads' among them, apart.
inline bool is_standard_library(std::string_view file) {
  return file.find("/include/c++/") != std::string_view::npos ||
         file.find("-linux-gnu/c++/") != std::string_view::npos;
}

}  // namespace lifeguard::checker
