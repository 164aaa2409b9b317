// std::ostream's insertions, which libstdc++ ships compiled. Each writes to its stream, and only
// the standard streams may be shared without a lock.
#include <algorithm>
#include <array>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

void* written_stream(void* stream) {
  static const std::array standard_streams = [] {
    const Unchecked unchecked;
    return std::array{dlsym(RTLD_DEFAULT, "_ZSt4cout"), dlsym(RTLD_DEFAULT, "_ZSt4cerr"),
                      dlsym(RTLD_DEFAULT, "_ZSt4clog")};
  }();
  if (std::ranges::count(standard_streams, stream) == 0) log_write(stream, 1);
  return stream;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the star belongs to a type.
#define LIFEGUARD_INSERTION(symbol, Type)                                     \
  LIFEGUARD_HOOK void* __wrap_##symbol(void* stream, Type value) {            \
    using Insertion = void*(void*, decltype(value));                          \
    return LIFEGUARD_NEXT(Insertion, #symbol)(written_stream(stream), value); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define LIFEGUARD_TEXT_INSERTION(symbol)                                            \
  LIFEGUARD_HOOK void* __wrap_##symbol(void* stream, const char* text, long size) { \
    log_read(text, size);                                                           \
    const auto insert = LIFEGUARD_NEXT(void*(void*, const char*, long), #symbol);   \
    return insert(written_stream(stream), text, size);                              \
  }

// operator<<, _M_insert() and put().
LIFEGUARD_INSERTION(_ZNSolsEi, int)
LIFEGUARD_INSERTION(_ZNSolsEs, short)
LIFEGUARD_INSERTION(_ZNSo9_M_insertIbEERSoT_, bool)
LIFEGUARD_INSERTION(_ZNSo9_M_insertIlEERSoT_, long)
LIFEGUARD_INSERTION(_ZNSo9_M_insertImEERSoT_, unsigned long)
LIFEGUARD_INSERTION(_ZNSo9_M_insertIxEERSoT_, long long)
LIFEGUARD_INSERTION(_ZNSo9_M_insertIyEERSoT_, unsigned long long)
LIFEGUARD_INSERTION(_ZNSo9_M_insertIdEERSoT_, double)
LIFEGUARD_INSERTION(_ZNSo3putEc, char)
LIFEGUARD_INSERTION(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c, char)
LIFEGUARD_INSERTION(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, const char*)

// __ostream_insert() and write().
LIFEGUARD_TEXT_INSERTION(
    _ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l)
LIFEGUARD_TEXT_INSERTION(_ZNSo5writeEPKcl)

}  // namespace lifeguard::checker
