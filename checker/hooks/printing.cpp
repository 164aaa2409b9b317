// What formatted output reads and writes.
#include <printf.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// Logs the strings that a format prints. With a precision, a string need not be terminated.
void read_printed_strings(const char* format, va_list values) {
  if (std::strchr(format, 's') == nullptr || std::strchr(format, '$') != nullptr) return;
  std::array<int, 16> types{};
  const std::size_t count = parse_printf_format(format, types.size(), types.data());
  const std::size_t limit = std::strchr(format, '.') == nullptr ? SIZE_MAX : 1;
  va_list rest;
  va_copy(rest, values);
  for (const int type : std::span(types).first(std::min(count, types.size()))) {
    if (type == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) break;
    if (type == PA_DOUBLE) {
      va_arg(rest, double);
    } else if (const char* text = va_arg(rest, const char*); type == PA_STRING && text != nullptr) {
      read_text(text, limit);
    }
  }
  va_end(rest);
}

// Closing a stream frees it.
FILE* for_output(FILE* stream) {
  if (layout::in_heap(address_of(stream))) log_read(stream, 1);
  return stream;
}

}  // namespace

LIFEGUARD_HOOK int __wrap_vfprintf(FILE* stream, const char* format, va_list values) {
  read_printed_strings(format, values);
  return std::vfprintf(for_output(stream), format, values);
}

LIFEGUARD_HOOK int __wrap_vprintf(const char* format, va_list values) {
  return __wrap_vfprintf(stdout, format, values);
}

LIFEGUARD_HOOK int __wrap_vsnprintf(char* to, std::size_t size, const char* format,
                                    va_list values) {
  read_printed_strings(format, values);
  const int length = std::vsnprintf(to, size, format, values);
  if (length >= 0) log_write(to, std::min<std::size_t>(length + 1, size));
  return length;
}

LIFEGUARD_HOOK int __wrap_vsprintf(char* to, const char* format, va_list values) {
  return __wrap_vsnprintf(to, INT32_MAX, format, values);
}

LIFEGUARD_HOOK int __wrap_vasprintf(char** to, const char* format, va_list values) {
  va_list again;
  va_copy(again, values);
  const int length = std::vsnprintf(nullptr, 0, format, again);
  va_end(again);
  if (length < 0) return length;
  *to = static_cast<char*>(std::malloc(length + 1));
  return __wrap_vsprintf(*to, format, values);
}

#define LIFEGUARD_VARIADIC(name, parameters, ...)           \
  LIFEGUARD_HOOK int __wrap_##name parameters {             \
    va_list values;                                         \
    va_start(values, format);                               \
    const int length = __wrap_v##name(__VA_ARGS__, values); \
    va_end(values);                                         \
    return length;                                          \
  }

// clang-format off
LIFEGUARD_VARIADIC(printf, (const char* format, ...), format)
LIFEGUARD_VARIADIC(fprintf, (FILE* stream, const char* format, ...), stream, format)
LIFEGUARD_VARIADIC(sprintf, (char* to, const char* format, ...), to, format)
LIFEGUARD_VARIADIC(snprintf, (char* to, size_t size, const char* format, ...), to, size, format)
LIFEGUARD_VARIADIC(asprintf, (char** to, const char* format, ...), to, format)
// clang-format on

LIFEGUARD_HOOK int __wrap_puts(const char* text) {
  read_text(text);
  return std::puts(text);
}

LIFEGUARD_HOOK int __wrap_fputs(const char* text, FILE* stream) {
  read_text(text);
  return std::fputs(text, for_output(stream));
}

LIFEGUARD_HOOK std::size_t __wrap_fwrite(const void* items, std::size_t size, std::size_t count,
                                         FILE* stream) {
  log_read(items, size * count);
  return std::fwrite(items, size, count, for_output(stream));
}

}  // namespace lifeguard::checker
