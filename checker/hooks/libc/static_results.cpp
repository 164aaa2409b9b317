// libc functions that keep state in a static variable. Here it is rolled back, and a race on it is
// seen.
#include "checker/hooks/libc/static_results.hpp"

#include <getopt.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <utility>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/allocation.hpp"
#include "checker/hooks/os/unsafe_calls.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

struct StaticResults {
  tm calendar_time{};
  std::array<char, 32> time_text{};
  lconv conventions{};
};
LIFEGUARD_STATE StaticResults static_results;
const NamedState calendar_time(static_results.calendar_time, "localtime's and gmtime's result");
const NamedState time_text(static_results.time_text, "ctime's and asctime's result");
const NamedState conventions(static_results.conventions, "localeconv's result");

template <class T>
T* written(T* state, std::size_t size = sizeof(T)) {
  if (state != nullptr) log_write(state, size);
  return state;
}

// The variables that the program has set, or unset with a null value. Old values are never freed.
LIFEGUARD_STATE std::map<std::string, char*>* environment_changes = nullptr;
const NamedState environment_name(environment_changes, "the environment");

int change_variable(const char* name, char* value) {
  if (read_text(name) == 0 || std::strchr(name, '=') != nullptr) return fail_with(EINVAL);
  made_on_demand(environment_changes)[name] = value;
  log_write(&environment_changes, 1);
  return 0;
}

// As of the last tzset(). glibc's localtime_r() does not look at TZ again.
struct TimeZone {
  const char* name = nullptr;
  bool is_known = false;
};
LIFEGUARD_STATE TimeZone time_zone;

char* const first_zone = std::getenv("TZ");

// A result that glibc allocates, and frees when it has a new one.
char* replace_result(char*& result, const char* text) {
  std::free(result);
  const std::size_t size = std::strlen(text) + 1;
  result = static_cast<char*>(allocate_for_program(size, image().runtime.begin));
  return written(static_cast<char*>(std::memcpy(result, text, size)), size);
}

LIFEGUARD_STATE std::array<char*, LC_IDENTIFICATION + 1> locale_names{};
thread_local char* unknown_error = nullptr;

void refuse_once_threads_start(const char* function) {
  if (port.booted)
    refuse(formatted(
        "the program calls %s after it has started a thread or waited, which is not modelled",
        function));
}

}  // namespace

// libc works out local times from the real TZ, which is no part of any state.
void use_time_zone(bool looks_again, std::uintptr_t site) {
  const auto is_changed = [] {
    return environment_changes != nullptr && environment_changes->contains("TZ");
  };
  log_read(&environment_changes, 1);
  if (is_changed() && !port.alone) touch(&time_zone, Order::acq_rel, site);
  if (looks_again || !time_zone.is_known)
    time_zone = {is_changed() ? environment_changes->at("TZ") : first_zone, true};
  const char* wanted = time_zone.name;
  const char* present = std::getenv("TZ");
  if (wanted == present ||
      (wanted != nullptr && present != nullptr && std::strcmp(wanted, present) == 0))
    return;
  const Unchecked unchecked;
  wanted != nullptr ? setenv("TZ", wanted, 1) : unsetenv("TZ");
  tzset();
}

LIFEGUARD_LOGGED(tm*, localtime, (const time_t* time)) {
  enter_calendar(LIFEGUARD_SITE);
  use_time_zone(true, LIFEGUARD_SITE);
  log_read(time, sizeof *time);
  return written(localtime_r(time, &static_results.calendar_time));
}

LIFEGUARD_LOGGED(void, tzset, ()) { use_time_zone(true, LIFEGUARD_SITE); }

LIFEGUARD_LOGGED(tm*, gmtime, (const time_t* time)) {
  enter_calendar(LIFEGUARD_SITE);
  log_read(time, sizeof *time);
  return written(gmtime_r(time, &static_results.calendar_time));
}

LIFEGUARD_LOGGED(char*, asctime, (const tm* time)) {
  log_read(time, sizeof *time);
  return written(asctime_r(time, static_results.time_text.data()), static_results.time_text.size());
}

LIFEGUARD_LOGGED(char*, ctime, (const time_t* time)) {
  return model_asctime(model_localtime(time));
}

LIFEGUARD_LOGGED(lconv*, localeconv, ()) {
  return written(&(static_results.conventions = *std::localeconv()));
}

// The library's random distributions call these too, from threads that never look at the sign.
template <class Number>
static Number with_sign_kept(Number (*log_gamma)(Number, int*), Number number) {
  int sign = 0;
  const Number result = log_gamma(number, &sign);
  if (image().imports("signgam")) write_value(&signgam, sign);
  return result;
}
LIFEGUARD_LOGGED(double, lgamma, (double number)) { return with_sign_kept(lgamma_r, number); }
LIFEGUARD_LOGGED(float, lgammaf, (float number)) { return with_sign_kept(lgammaf_r, number); }
LIFEGUARD_LOGGED(long double, lgammal, (long double number)) {
  return with_sign_kept(lgammal_r, number);
}
LIFEGUARD_ALIAS(gamma, lgamma);

LIFEGUARD_MODEL(char*, getenv, (const char* name)) {
  read_text(name);
  log_read(&environment_changes, 1);
  const bool is_changed = environment_changes != nullptr && environment_changes->contains(name);
  if (environment_changes != nullptr) {
    // putenv() keeps the caller's own bytes, and a search may look at any variable's name.
    for (const auto& [other, value] : *environment_changes) {
      if (value != nullptr) log_read(value, 1);
    }
  }
  char* value = is_changed                     ? environment_changes->at(name)
                : std::strcmp(name, "TZ") == 0 ? first_zone
                                               : std::getenv(name);
  if (is_changed && value != nullptr) read_text(value);
  return value;
}
LIFEGUARD_ALIAS(secure_getenv, getenv);

LIFEGUARD_LOGGED(int, setenv, (const char* name, const char* value, int overwrites)) {
  if (overwrites == 0 && model_getenv(name) != nullptr) return 0;
  const std::size_t size = read_text(value) + 1;
  return change_variable(name, static_cast<char*>(std::memcpy(std::malloc(size), value, size)));
}
LIFEGUARD_LOGGED(int, unsetenv, (const char* name)) { return change_variable(name, nullptr); }
LIFEGUARD_LOGGED(int, putenv, (char* assignment)) {
  const std::size_t length = read_text(assignment);
  const std::size_t name_length = std::strcspn(assignment, "=");
  made_on_demand(environment_changes)[{assignment, name_length}] =
      name_length == length ? nullptr : assignment + name_length + 1;
  log_write(&environment_changes, 1);
  return 0;
}

// What these keep in libc cannot be rolled back, so they are for a program's first lines.
LIFEGUARD_LOGGED(int, getopt_long,
                 (int count, char** words, const char* letters, const option* names, int* index)) {
  refuse_once_threads_start("getopt");
  return getopt_long(count, words, letters, names, index);
}
LIFEGUARD_LOGGED(int, getopt, (int count, char** words, const char* letters)) {
  refuse_once_threads_start("getopt");
  return getopt(count, words, letters);
}
LIFEGUARD_ALIAS(__posix_getopt, getopt);
LIFEGUARD_MODEL(char*, setlocale, (int category, const char* name)) {
  if (name != nullptr) refuse_once_threads_start("setlocale");
  char* const now = std::setlocale(category, name);
  if (now == nullptr || !image().program.contains(LIFEGUARD_SITE)) return now;
  for (int each = 0; each < std::ssize(locale_names); ++each) {
    char*& kept = locale_names[each];
    if (kept != nullptr && std::strcmp(kept, std::setlocale(each, nullptr)) != 0)
      std::free(std::exchange(kept, nullptr));
  }
  char*& kept = locale_names[category];
  // Once threads have started, no name changes any more.
  if (std::strcmp(now, "C") == 0 || port.booted) return now;
  return kept != nullptr ? kept : replace_result(kept, now);
}

LIFEGUARD_LOGGED(char*, strerror, (int error)) {
  if (strerrordesc_np(error) != nullptr) return std::strerror(error);
  if (unknown_error == nullptr) {
    after_thread_destructors([](void*) { std::free(std::exchange(unknown_error, nullptr)); },
                             nullptr);
  }
  return replace_result(unknown_error, formatted("Unknown error %d", error));
}

}  // namespace lifeguard::checker
