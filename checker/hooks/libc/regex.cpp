// POSIX regular expressions, which GoogleMock's matchers use. libc's compiled form changes as it
// matches. So here a regex_t keeps only its pattern and flags, and each match compiles it anew.
#include <regex.h>

#include <algorithm>
#include <cstring>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/allocation.hpp"

namespace lifeguard::checker {
namespace {

// Returns regcomp()'s error, or else what `use` returns.
template <class Use>
int with_compiled_regex(const char* pattern, int flags, const Use& use) {
  read_text(pattern);
  const Unchecked unchecked;
  regex_t compiled;
  if (const int error = regcomp(&compiled, pattern, flags); error != 0) return error;
  const int result = use(compiled);
  regfree(&compiled);
  return result;
}

}  // namespace

LIFEGUARD_LOGGED(int, regcomp, (regex_t * regex, const char* pattern, int flags)) {
  regex_t kept{};
  int error = with_compiled_regex(pattern, flags, [&](const regex_t& compiled) {
    kept.re_nsub = compiled.re_nsub;
    return 0;
  });
  if (error == 0) {
    const std::size_t size = std::strlen(pattern) + 1;
    void* copy = allocate_for_program(size, LIFEGUARD_SITE);
    if (copy != nullptr) log_write(std::memcpy(copy, pattern, size), size);
    if (copy == nullptr) error = REG_ESPACE;
    kept.buffer = static_cast<re_dfa_t*>(copy);
    kept.syntax = flags;
  }
  write_value(regex, kept);
  return error;
}

LIFEGUARD_LOGGED(int, regexec,
                 (const regex_t* regex, const char* text, std::size_t count, regmatch_t* matches,
                  int flags)) {
  const auto* pattern = reinterpret_cast<const char*>(read_value(&regex->buffer));
  const auto pattern_flags = static_cast<int>(read_value(&regex->syntax));
  if ((flags & REG_STARTEND) != 0) {
    const regmatch_t part = read_value(matches);
    log_read(text + part.rm_so, part.rm_eo - part.rm_so);
  } else {
    read_text(text);
  }
  const int result = with_compiled_regex(pattern, pattern_flags, [&](const regex_t& compiled) {
    return regexec(&compiled, text, count, matches, flags);
  });
  if (result == 0 && (pattern_flags & REG_NOSUB) == 0) log_write(matches, count * sizeof *matches);
  return result;
}

LIFEGUARD_LOGGED(void, regfree, (regex_t * regex)) {
  deallocate_for_program(read_value(&regex->buffer), LIFEGUARD_SITE);
  write_value(&regex->buffer, nullptr);
}

LIFEGUARD_LOGGED(std::size_t, regerror,
                 (int error, const regex_t* regex, char* text, std::size_t size)) {
  const std::size_t needed = regerror(error, regex, text, size);
  log_write(text, std::min(needed, size));
  return needed;
}

}  // namespace lifeguard::checker
