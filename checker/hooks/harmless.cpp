#include "checker/hooks/harmless.hpp"

#include <algorithm>

namespace lifeguard::checker {

bool is_harmless(std::string_view name) {
  static constexpr std::string_view names[]{
      // The code generator calls these three for copies that the pass has already marked.
      "memcpy", "memmove", "memset",
      // Characters and numbers.
      "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc", "__ctype_get_mb_cur_max",
      "isalnum", "isalpha", "isascii", "isblank", "iscntrl", "isdigit", "isgraph", "islower",
      "isprint", "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper", "toascii",
      "iswalnum", "iswalpha", "iswdigit", "iswspace", "iswprint", "iswupper", "iswlower",
      "towlower", "towupper", "wcwidth", "btowc", "wctob", "abs", "labs", "llabs", "imaxabs", "div",
      "ldiv", "lldiv", "ffs", "ffsl", "ffsll", "htonl", "htons", "ntohl", "ntohs", "difftime",
      "ldexp", "ldexpf", "ldexpl", "scalbn", "copysign", "isnan", "isinf", "finite", "__isnan",
      "__isinf", "__finite", "__signbit", "__fdelt_chk", "gnu_dev_major", "gnu_dev_minor",
      "gnu_dev_makedev",
      // The calling thread's own, or constant.
      "__errno_location", "__tls_get_addr", "strsignal", "gai_strerror", "strerrorname_np",
      "sigabbrev_np", "pthread_equal", "thrd_equal", "getpagesize", "getuid", "getgid", "getegid",
      "getauxval", "gnu_get_libc_version", "nl_langinfo", "sched_get_priority_min",
      "sched_get_priority_max", "__libc_current_sigrtmin", "__libc_current_sigrtmax",
      "__atomic_is_lock_free", "__cxa_finalize",
      // They call back into the program for all that they read of it.
      "bsearch", "lfind", "twalk", "tdestroy",
      // The pass marks where a jump back to these unwinds to.
      "setjmp", "_setjmp", "__sigsetjmp"};
  return std::ranges::count(names, name) != 0;
}

bool is_fortified_text_function(std::string_view name) {
  const bool prints = name.ends_with("printf_chk") && !name.ends_with("dprintf_chk");
  const bool copies =
      name.ends_with("_chk") && (name.starts_with("__mem") || name.starts_with("__st"));
  return prints || copies || name == "__stack_chk_fail";
}

bool changes_the_world(std::string_view name) {
  static constexpr std::string_view names[]{
      "fesetround",      "fesetenv",     "feupdateenv", "feholdexcept", "feenableexcept",
      "fedisableexcept", "fetestexcept", "chdir",       "fchmodat",     "utimensat"};
  return std::ranges::count(names, name) != 0;
}

}  // namespace lifeguard::checker
