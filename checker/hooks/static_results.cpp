// libc functions that keep state in a static variable. Here it is rolled back, and a race on it is
// seen.
#include <cstring>
#include <ctime>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

template <class T>
T* written(T& state) {
  log_write(&state, sizeof state);
  return &state;
}

}  // namespace

LIFEGUARD_HOOK char* __wrap_strtok(char* text, const char* separators) {
  return strtok_r(text, separators, written(process.strtok_position));
}

LIFEGUARD_HOOK tm* __wrap_localtime(const time_t* time) {
  return localtime_r(time, written(process.calendar_time));
}

LIFEGUARD_HOOK tm* __wrap_gmtime(const time_t* time) {
  return gmtime_r(time, written(process.calendar_time));
}

LIFEGUARD_HOOK char* __wrap_asctime(const tm* time) {
  return asctime_r(time, written(process.time_text)->data());
}

LIFEGUARD_HOOK char* __wrap_ctime(const time_t* time) {
  return __wrap_asctime(__wrap_localtime(time));
}

}  // namespace lifeguard::checker
