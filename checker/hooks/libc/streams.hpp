// C's FILE streams, on top of descriptors. libc does the formatting, but keeps each stream that the
// program opens in the checked heap.
#pragma once

#include <cstdint>
#include <cstdio>
#include <tuple>
#include <type_traits>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

// Holds a stream for one call, with its lock if the order of calls on it can matter.
class StreamUse {
 public:
  enum Purpose : std::uint8_t { status, output, anything };

  StreamUse(FILE* given, Purpose purpose, std::uintptr_t site);
  StreamUse(const StreamUse&) = delete;
  StreamUse& operator=(const StreamUse&) = delete;
  ~StreamUse();

  // NOLINTNEXTLINE(google-explicit-constructor): it stands for one.
  operator FILE*() const { return stream_; }

 private:
  FILE* stream_;
  std::uintptr_t site_;
  bool locks_ = false;
};

// Null if the descriptor is negative.
FILE* stream_on(int descriptor, const char* mode);
// The stream itself or, for a standard stream that has been redirected, the one that stands in.
FILE* stream_behind(FILE* stream);
// Gives stdin a stand-in if the program can ask for its state, which libc would not roll back.
void open_standard_input();
// std::cout and its kin call C's functions, but the pass has marked what they read and write.
inline bool is_for_cpp_stream(std::uintptr_t site) {
  return image().standard_library.contains(site);
}

void log_change_to(FILE* stream);
void enter_stream(const FILE* stream, std::uintptr_t site);
// exit() writes out what waits in the buffers that the program has provided.
void use_buffers_at_exit();

// An _unlocked function changes its stream outside the lock, which may be a race.
template <auto Locked, class Result, class... Arguments>
auto unlocked(Result (* /*type*/)(Arguments...)) {
  return +[](Arguments... arguments) {
    if constexpr ((std::is_same_v<Arguments, FILE*> || ...)) {
      log_change_to(std::get<FILE*>(std::tuple(arguments...)));
    } else {
      log_change_to(stdout);
    }
    return Locked(arguments...);
  };
}
#define LIFEGUARD_UNLOCKED(alias, name)                                               \
  static const Model registered_##alias(#alias, unlocked<model_##name>(model_##name), \
                                        Callers::program)

}  // namespace lifeguard::checker
