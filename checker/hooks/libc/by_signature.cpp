// The functions of libc whose types say what they touch: each reads what it takes by a pointer to
// const, and writes the rest. A char pointer is to a string.
#include <arpa/inet.h>
#include <fnmatch.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/utsname.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <tuple>
#include <type_traits>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/static_results.hpp"
#include "checker/hooks/os/unsafe_calls.hpp"

namespace lifeguard::checker {
namespace {

template <class Argument>
void log_argument(Argument argument, LogKind kind) {
  if constexpr (std::is_pointer_v<Argument>) {
    using Target = std::remove_pointer_t<Argument>;
    if (argument == nullptr || std::is_const_v<Target> != (kind == LogKind::read)) return;
    if constexpr (std::is_same_v<std::remove_const_t<Target>, char>) {
      log_entry(argument, (kind == LogKind::read ? read_text(argument) : std::strlen(argument)) + 1,
                kind);
    } else if constexpr (std::is_same_v<std::remove_const_t<Target>, wchar_t>) {
      log_entry(argument, (std::wcslen(argument) + 1) * sizeof(wchar_t), kind);
    } else if constexpr (!std::is_void_v<Target>) {
      log_entry(argument, sizeof(Target), kind);
    }
  }
}

template <auto Function, class Result, class... Arguments>
Result call_and_log(Arguments... arguments) {
  (log_argument(arguments, LogKind::read), ...);
  struct LogWrites {
    std::tuple<Arguments...> written;
    ~LogWrites() {
      std::apply([](auto... each) { (log_argument(each, LogKind::write), ...); }, written);
    }
  } const afterwards{{arguments...}};
  return Function(arguments...);
}

template <auto Function, class Result, class... Arguments>
constexpr auto logged(Result (* /*type*/)(Arguments...)) {
  return call_and_log<Function, Result, Arguments...>;
}

template <auto Function, class Attributes, class... Rest>
constexpr auto using_attributes(int (* /*type*/)(Attributes*, Rest...)) {
  return +[](Attributes* attributes, Rest... rest) {
    use_attributes(attributes);
    return call_and_log<Function, int>(attributes, rest...);
  };
}

template <auto Function, class Attributes>
int destroy_attributes(Attributes* attributes) {
  // Only a thread's attributes own anything. For the others glibc never follows the pointer.
  if (attributes == nullptr && !std::is_same_v<Attributes, pthread_attr_t>) return 0;
  const int error = Function(attributes);
  fill_as_destroyed(attributes, sizeof *attributes);
  return error;
}

#define LIFEGUARD_AS(name, function) Model(name, logged<function>(function), Callers::program)
#define LIFEGUARD_SAME(name) LIFEGUARD_AS(#name, ::name)
#define LIFEGUARD_ON_ATTRIBUTES(name) \
  Model(#name, using_attributes<::name>(::name), Callers::program)
#define LIFEGUARD_GET_SET(kind, what)                  \
  LIFEGUARD_ON_ATTRIBUTES(pthread_##kind##_get##what), \
      LIFEGUARD_ON_ATTRIBUTES(pthread_##kind##_set##what)
#define LIFEGUARD_ATTRIBUTES(kind)       \
  LIFEGUARD_SAME(pthread_##kind##_init), \
      Model("pthread_" #kind "_destroy", \
            destroy_attributes<pthread_##kind##_destroy, pthread_##kind##_t>, Callers::program)

// These read most of what they then write.
template <auto Function>
time_t from_calendar(tm* time) {
  enter_calendar(LIFEGUARD_SITE);
  use_data(time, offsetof(tm, tm_wday), sizeof(int));
  if (Function == mktime) {
    read_value(&time->tm_isdst);
    use_time_zone(true, LIFEGUARD_SITE);
  }
  return Function(time);
}

template <auto Function, class Result, bool IsLocal = true>
Result* to_calendar(const time_t* time, Result* result) {
  enter_calendar(LIFEGUARD_SITE);
  if (IsLocal) use_time_zone(false, LIFEGUARD_SITE);
  return Function(time, result);
}

// It writes only to cut off a trailing slash.
char* last_part_of(char* path) {
  const bool is_cut = path != nullptr && std::string_view(path, read_text(path)).ends_with('/');
  return is_cut ? call_and_log<__xpg_basename, char*>(path) : __xpg_basename(path);
}

// C++ overloads these.
constexpr const char* (*last_of)(const char*, int) = std::strrchr;
constexpr const char* (*text_in)(const char*, const char*) = std::strstr;
constexpr const char* (*text_in_any_case)(const char*, const char*) = strcasestr;
constexpr const char* (*any_of_letters)(const char*, const char*) = std::strpbrk;
constexpr double (*split_exponent)(double, int*) = std::frexp;
constexpr double (*split_fraction)(double, double*) = std::modf;
constexpr double (*divide_with_quotient)(double, double, int*) = std::remquo;

const Model by_signature[]{LIFEGUARD_SAME(strcasecmp),
                           LIFEGUARD_SAME(strcoll),
                           LIFEGUARD_SAME(strverscmp),
                           LIFEGUARD_SAME(fnmatch),
                           LIFEGUARD_SAME(wcslen),
                           LIFEGUARD_SAME(wcscmp),
                           LIFEGUARD_SAME(wcscasecmp),
                           LIFEGUARD_SAME(dirname),
                           Model("__xpg_basename", last_part_of, Callers::program),
                           LIFEGUARD_AS("strrchr", last_of),
                           LIFEGUARD_AS("rindex", last_of),
                           LIFEGUARD_AS("strstr", text_in),
                           LIFEGUARD_AS("strcasestr", text_in_any_case),
                           LIFEGUARD_AS("strpbrk", any_of_letters),

                           LIFEGUARD_AS("frexp", split_exponent),
                           LIFEGUARD_AS("modf", split_fraction),
                           LIFEGUARD_AS("remquo", divide_with_quotient),
                           LIFEGUARD_SAME(frexpf),
                           LIFEGUARD_SAME(frexpl),
                           LIFEGUARD_SAME(modff),
                           LIFEGUARD_SAME(modfl),
                           LIFEGUARD_SAME(sincos),
                           LIFEGUARD_SAME(sincosf),
                           LIFEGUARD_SAME(sincosl),
                           LIFEGUARD_SAME(remquof),
                           LIFEGUARD_SAME(remquol),
                           LIFEGUARD_SAME(lgamma_r),
                           LIFEGUARD_SAME(lgammaf_r),
                           LIFEGUARD_SAME(lgammal_r),
                           LIFEGUARD_SAME(nan),
                           LIFEGUARD_SAME(nanf),
                           LIFEGUARD_SAME(nanl),
                           LIFEGUARD_SAME(fegetenv),
                           LIFEGUARD_SAME(fegetexceptflag),

                           LIFEGUARD_AS("localtime_r", (to_calendar<localtime_r, tm>)),
                           LIFEGUARD_AS("gmtime_r", (to_calendar<gmtime_r, tm, false>)),
                           LIFEGUARD_SAME(asctime_r),
                           LIFEGUARD_AS("ctime_r", (to_calendar<ctime_r, char>)),
                           LIFEGUARD_AS("mktime", from_calendar<mktime>),
                           LIFEGUARD_AS("timegm", from_calendar<timegm>),
                           LIFEGUARD_SAME(strptime),
                           LIFEGUARD_SAME(uname),
                           LIFEGUARD_SAME(inet_addr),
                           LIFEGUARD_SAME(inet_aton),
                           LIFEGUARD_SAME(inet_network),
                           LIFEGUARD_SAME(random_r),
                           LIFEGUARD_SAME(mrand48_r),
                           LIFEGUARD_SAME(drand48_r),
                           LIFEGUARD_SAME(lrand48_r),
                           LIFEGUARD_SAME(srand48_r),

                           LIFEGUARD_SAME(sigemptyset),
                           LIFEGUARD_SAME(sigfillset),
                           LIFEGUARD_SAME(sigaddset),
                           LIFEGUARD_SAME(sigdelset),
                           LIFEGUARD_SAME(sigismember),

                           LIFEGUARD_ATTRIBUTES(attr),
                           LIFEGUARD_ATTRIBUTES(mutexattr),
                           LIFEGUARD_ATTRIBUTES(condattr),
                           LIFEGUARD_ATTRIBUTES(rwlockattr),
                           LIFEGUARD_ATTRIBUTES(barrierattr),
                           LIFEGUARD_GET_SET(attr, detachstate),
                           LIFEGUARD_GET_SET(attr, guardsize),
                           LIFEGUARD_GET_SET(attr, inheritsched),
                           LIFEGUARD_GET_SET(attr, schedparam),
                           LIFEGUARD_GET_SET(attr, schedpolicy),
                           LIFEGUARD_GET_SET(attr, scope),
                           LIFEGUARD_GET_SET(attr, stack),
                           LIFEGUARD_GET_SET(attr, stacksize),
                           LIFEGUARD_GET_SET(attr, affinity_np),
                           LIFEGUARD_GET_SET(mutexattr, type),
                           LIFEGUARD_GET_SET(mutexattr, pshared),
                           LIFEGUARD_GET_SET(mutexattr, robust),
                           LIFEGUARD_GET_SET(mutexattr, protocol),
                           LIFEGUARD_GET_SET(mutexattr, prioceiling),
                           LIFEGUARD_GET_SET(condattr, clock),
                           LIFEGUARD_GET_SET(condattr, pshared),
                           LIFEGUARD_GET_SET(rwlockattr, pshared),
                           LIFEGUARD_GET_SET(rwlockattr, kind_np),
                           LIFEGUARD_GET_SET(barrierattr, pshared),
                           LIFEGUARD_SAME(pthread_getattr_default_np)};

}  // namespace
}  // namespace lifeguard::checker
