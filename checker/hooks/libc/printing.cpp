// Formatted output and input.
#include <err.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/allocation.hpp"
#include "checker/hooks/libc/formats.hpp"
#include "checker/hooks/libc/streams.hpp"
#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/threads/threads.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {
namespace {

int printed_length(const char* format, va_list values) {
  va_list again;
  va_copy(again, values);
  const int length = std::vsnprintf(nullptr, 0, format, again);
  va_end(again);
  return length;
}

template <class Source>
int scan(int (*function)(Source, const char*, va_list), Source source, const char* format,
         va_list targets) {
  va_list again;
  va_copy(again, targets);
  const int assigned = function(source, format, targets);
  log_scanned(format, again, assigned);
  va_end(again);
  return assigned;
}

FILE* for_cpp_stream(FILE* file, std::uintptr_t site) {
  enter_stream(file, site);
  return stream_behind(file);
}

// glibc formats for an unbuffered stream in BUFSIZ bytes of stack, which a small one may not have.
[[gnu::noinline]] void take_stack_for_formatting() {
  constexpr std::size_t work_bytes = 1024;
  alignas(granule) const std::array<char, BUFSIZ + work_bytes> room{};
  log_entry(&room, sizeof room, LogKind::begin_local);
  log_entry(&room, sizeof room, LogKind::end_local);
  ask(service::flush);
}

}  // namespace

LIFEGUARD_LOGGED(int, vfprintf, (FILE * file, const char* format, va_list values)) {
  log_printed(format, values);
  constexpr std::uint32_t roomy_stack_bytes = 1 << 20;
  if (file == stderr && thread_attributes.stack_bytes - 1 < roomy_stack_bytes)
    take_stack_for_formatting();
  return std::vfprintf(StreamUse(file, StreamUse::output, LIFEGUARD_SITE), format, values);
}

LIFEGUARD_LOGGED(int, vprintf, (const char* format, va_list values)) {
  return model_vfprintf(stdout, format, values);
}

LIFEGUARD_LOGGED(int, vsnprintf, (char* to, std::size_t size, const char* format, va_list values)) {
  const std::size_t written = std::min<std::size_t>(printed_length(format, values) + 1, size);
  log_printed(format, values, {address_of(to), address_of(to) + written});
  const int length = std::vsnprintf(to, size, format, values);
  log_write(to, written);
  return length;
}

LIFEGUARD_LOGGED(int, vsprintf, (char* to, const char* format, va_list values)) {
  return model_vsnprintf(to, INT32_MAX, format, values);
}

LIFEGUARD_LOGGED(int, vasprintf, (char** to, const char* format, va_list values)) {
  const int length = printed_length(format, values);
  if (length < 0) return length;
  write_value(to, static_cast<char*>(allocate_for_program(length + 1, LIFEGUARD_SITE)));
  return *to == nullptr ? -1 : model_vsprintf(*to, format, values);
}

LIFEGUARD_LOGGED(int, vdprintf, (int descriptor, const char* format, va_list values)) {
  log_printed(format, values);
  std::string text(std::max(printed_length(format, values), 0), '\0');
  std::vsnprintf(text.data(), text.size() + 1, format, values);
  return static_cast<int>(
      write_descriptor(descriptor, text.data(), text.size(), -1, LIFEGUARD_SITE));
}

LIFEGUARD_LOGGED(int, vwarn, (const char* format, va_list values)) {
  return format == nullptr ? 0 : model_vfprintf(stderr, format, values);
}
LIFEGUARD_ALIAS(vwarnx, vwarn);
LIFEGUARD_LOGGED(int, vsyslog, (int /*priority*/, const char* format, va_list values)) {
  return model_vwarn(format, values);
}
LIFEGUARD_LOGGED(void, openlog, ()) {}
LIFEGUARD_ALIAS(closelog, openlog);

LIFEGUARD_LOGGED(int, vsscanf, (const char* text, const char* format, va_list targets)) {
  read_text(text);
  return scan(std::vsscanf, text, format, targets);
}
LIFEGUARD_LOGGED(int, vfscanf, (FILE * file, const char* format, va_list targets)) {
  return scan<FILE*>(std::vfscanf, StreamUse(file, StreamUse::anything, LIFEGUARD_SITE), format,
                     targets);
}
LIFEGUARD_LOGGED(int, vscanf, (const char* format, va_list targets)) {
  return model_vfscanf(stdin, format, targets);
}

#define LIFEGUARD_VARIADIC(name, parameters, ...)          \
  LIFEGUARD_LOGGED(int, name, parameters) {                \
    va_list values;                                        \
    va_start(values, format);                              \
    const int result = model_v##name(__VA_ARGS__, values); \
    va_end(values);                                        \
    return result;                                         \
  }

// clang-format off
LIFEGUARD_VARIADIC(printf, (const char* format, ...), format)
LIFEGUARD_VARIADIC(fprintf, (FILE* file, const char* format, ...), file, format)
LIFEGUARD_VARIADIC(dprintf, (int descriptor, const char* format, ...), descriptor, format)
LIFEGUARD_VARIADIC(sprintf, (char* to, const char* format, ...), to, format)
LIFEGUARD_VARIADIC(snprintf, (char* to, size_t size, const char* format, ...), to, size, format)
LIFEGUARD_VARIADIC(asprintf, (char** to, const char* format, ...), to, format)
LIFEGUARD_VARIADIC(warn, (const char* format, ...), format)
LIFEGUARD_VARIADIC(syslog, (int priority, const char* format, ...), priority, format)
LIFEGUARD_VARIADIC(scanf, (const char* format, ...), format)
LIFEGUARD_VARIADIC(fscanf, (FILE* file, const char* format, ...), file, format)
LIFEGUARD_VARIADIC(sscanf, (const char* text, const char* format, ...), text, format)
// clang-format on
LIFEGUARD_ALIAS(warnx, warn);
LIFEGUARD_ALIAS(__isoc99_scanf, scanf);
LIFEGUARD_ALIAS(__isoc99_fscanf, fscanf);
LIFEGUARD_ALIAS(__isoc99_sscanf, sscanf);
LIFEGUARD_ALIAS(__isoc99_vscanf, vscanf);
LIFEGUARD_ALIAS(__isoc99_vfscanf, vfscanf);
LIFEGUARD_ALIAS(__isoc99_vsscanf, vsscanf);

LIFEGUARD_LOGGED(int, fputs, (const char* text, FILE* file)) {
  read_text(text);
  return std::fputs(text, StreamUse(file, StreamUse::output, LIFEGUARD_SITE));
}
LIFEGUARD_UNLOCKED(fputs_unlocked, fputs);

LIFEGUARD_LOGGED(int, puts, (const char* text)) {
  read_text(text);
  const StreamUse stream(stdout, StreamUse::output, LIFEGUARD_SITE);
  std::fputs(text, stream);
  return std::fputc('\n', stream);
}

LIFEGUARD_LOGGED(void, perror, (const char* text)) {
  const bool has_text = text != nullptr && *text != '\0';
  model_fprintf(stderr, "%s%s%s\n", has_text ? text : "", has_text ? ": " : "",
                std::strerror(errno));
}

LIFEGUARD_LOGGED(int, fputc, (int letter, FILE* file)) {
  return std::fputc(letter, StreamUse(file, StreamUse::output, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, putc, (int letter, FILE* file)) {
  return is_for_cpp_stream(LIFEGUARD_SITE)
             ? std::fputc(letter, for_cpp_stream(file, LIFEGUARD_SITE))
             : model_fputc(letter, file);
}
LIFEGUARD_UNLOCKED(putc_unlocked, fputc);
LIFEGUARD_UNLOCKED(fputc_unlocked, fputc);
LIFEGUARD_LOGGED(int, putchar, (int letter)) { return model_fputc(letter, stdout); }
LIFEGUARD_UNLOCKED(putchar_unlocked, putchar);

LIFEGUARD_MODEL(std::size_t, fwrite,
                (const void* items, std::size_t size, std::size_t count, FILE* file)) {
  if (is_for_cpp_stream(LIFEGUARD_SITE))
    return std::fwrite(items, size, count, for_cpp_stream(file, LIFEGUARD_SITE));
  log_read(items, size * count);
  // A file may be given a struct with its padding, but what is printed is used.
  if (file == stdout || file == stderr) use_data(items, size * count, 1);
  return std::fwrite(items, size, count, StreamUse(file, StreamUse::output, LIFEGUARD_SITE));
}
LIFEGUARD_UNLOCKED(fwrite_unlocked, fwrite);

}  // namespace lifeguard::checker
