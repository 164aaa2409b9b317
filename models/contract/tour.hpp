// Client programs for a use that the scenarios leave out: another call, size or kind of item. They
// are sampled, and not proved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lifeguard::contract {

struct Tour {
  std::string use{};         // For a reader: "with 40 workers".
  std::string call{};        // The function that only tours call, if it is about one.
  std::string_view needs{};  // The named scenario that the subject must pass.
  // A subject need not offer the use, and a name may mislead. One that never passes one of these
  // programs has declined it, unless it corrupts memory.
  std::vector<std::string> conditions{};
  std::vector<std::string> programs{};
  std::string_view declining_failures{};  // If any are listed, only these kinds decline it.
  int threads = 0;                        // A pool that starts this many has not declined it.
  int samples = 24;                       // Of each program.
};

}  // namespace lifeguard::contract
