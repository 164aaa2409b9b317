// Conversions between multibyte and wide text, and between network addresses and text.
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <cwchar>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// The terminator is written too, if there is room for it.
template <class Letter>
std::size_t logged_as_converted(Letter* to, std::size_t count, std::size_t room) {
  if (to != nullptr && count != SIZE_MAX) log_write(to, std::min(count + 1, room) * sizeof *to);
  return count;
}

std::size_t size_of_address(int family) {
  return family == AF_INET6 ? sizeof(in6_addr) : sizeof(in_addr);
}

}  // namespace

LIFEGUARD_LOGGED(std::size_t, mbstowcs, (wchar_t * to, const char* from, std::size_t room)) {
  read_text(from, to == nullptr ? SIZE_MAX : room);
  return logged_as_converted(to, std::mbstowcs(to, from, room), room);
}

LIFEGUARD_LOGGED(std::size_t, wcstombs, (char* to, const wchar_t* from, std::size_t room)) {
  const std::size_t limit = to == nullptr ? SIZE_MAX / sizeof *from : room;
  log_read(from, std::min(wcsnlen(from, limit) + 1, limit) * sizeof *from);
  return logged_as_converted(to, std::wcstombs(to, from, room), room);
}

LIFEGUARD_STATE static mbstate_t hidden_shift_state{};
static const NamedState shift_state_name(hidden_shift_state, "mbrtowc's own state");

LIFEGUARD_LOGGED(std::size_t, mbrtowc,
                 (wchar_t * to, const char* from, std::size_t size, mbstate_t* state)) {
  if (state == nullptr) state = &hidden_shift_state;
  wchar_t letter = 0;
  const std::size_t taken = std::mbrtowc(&letter, from, size, state);
  log_write(state, sizeof *state);
  if (from != nullptr)
    log_read(from,
             taken <= size ? std::max<std::size_t>(taken, 1) : std::min<std::size_t>(size, 1));
  if (from != nullptr && taken <= size) write_value(to, letter);
  return taken;
}

LIFEGUARD_LOGGED(std::size_t, wcrtomb, (char* to, wchar_t letter, mbstate_t* state)) {
  if (state == nullptr) state = &hidden_shift_state;
  const std::size_t size = std::wcrtomb(to, letter, state);
  log_write(state, sizeof *state);
  return logged_as_converted(to, size, size);
}

// No locale's encoding has shift states.
LIFEGUARD_LOGGED(int, mbtowc, (wchar_t * to, const char* from, std::size_t size)) {
  mbstate_t state{};
  wchar_t letter = 0;
  const int taken = std::max(static_cast<int>(std::mbrtowc(&letter, from, size, &state)), -1);
  if (from == nullptr || taken < 0) return taken;
  log_read(from, std::max(taken, 1));
  write_value(to, letter);
  return taken;
}
LIFEGUARD_LOGGED(int, mblen, (const char* from, std::size_t size)) {
  return model_mbtowc(nullptr, from, size);
}
LIFEGUARD_LOGGED(int, wctomb, (char* to, wchar_t letter)) {
  mbstate_t state{};
  const std::size_t size = to == nullptr ? 0 : std::wcrtomb(to, letter, &state);
  return static_cast<int>(logged_as_converted(to, size, size));
}

LIFEGUARD_LOGGED(int, inet_pton, (int family, const char* text, void* address)) {
  read_text(text);
  const int parsed = inet_pton(family, text, address);
  if (parsed == 1) log_write(address, size_of_address(family));
  return parsed;
}

LIFEGUARD_LOGGED(const char*, inet_ntop,
                 (int family, const void* address, char* text, socklen_t room)) {
  log_read(address, size_of_address(family));
  if (inet_ntop(family, address, text, room) == nullptr) return nullptr;
  log_write(text, std::strlen(text) + 1);
  return text;
}

// As in glibc, each thread has a buffer of its own.
LIFEGUARD_LOGGED(const char*, inet_ntoa, (in_addr address)) {
  thread_local std::array<char, INET_ADDRSTRLEN> text;
  log_write(text.data(), text.size());
  return inet_ntop(AF_INET, &address, text.data(), text.size());
}

}  // namespace lifeguard::checker
