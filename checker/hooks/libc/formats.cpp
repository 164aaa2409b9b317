#include "checker/hooks/libc/formats.hpp"

#include <printf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <utility>
#include <vector>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// Moves on to just after the next percent sign that begins a conversion.
bool next_conversion(const char*& format) {
  while ((format = std::strchr(format, '%')) != nullptr && *++format == '%') ++format;
  return format != nullptr;
}

std::string_view take_any_of(const char*& format, const char* letters) {
  const std::string_view taken(format, std::strspn(format, letters));
  format += taken.size();
  return taken;
}

// The 2 of "%2$s", or 0.
int take_position(const char*& format) {
  const std::size_t digits = std::strspn(format, "0123456789");
  return format[digits] == '$' ? std::atoi(std::exchange(format, format + digits + 1)) : 0;
}

// Gives a call's arguments in turn, or by their positions.
class Arguments {
 public:
  // With no format of printf's, all are pointers.
  Arguments(const char* format, va_list values) : format_(format) { va_copy(rest_, values); }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() { va_end(rest_); }

  template <class T>
  T take(int position) {
    if (position == 0) return va_arg(rest_, T);
    std::vector<int> types(position - 1, PA_POINTER);
    if (format_ != nullptr) parse_printf_format(format_, types.size(), types.data());
    Arguments skipped(nullptr, rest_);
    for (const int type : types) {
      type == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE) ? static_cast<void>(skipped.take<long double>(0))
      : type == PA_DOUBLE                       ? static_cast<void>(skipped.take<double>(0))
                                                : static_cast<void>(skipped.take<void*>(0));
    }
    return skipped.take<T>(0);
  }

 private:
  const char* format_;
  va_list rest_;
};

std::size_t size_of_integer(std::string_view length) {
  return length.empty()   ? sizeof(int)
         : length == "hh" ? 1
         : length == "h"  ? sizeof(short)
                          : sizeof(long);
}

std::size_t size_scanned(char conversion, std::string_view length, std::size_t width,
                         const char* target) {
  if (length.starts_with('m') || conversion == 'p') return sizeof(void*);
  const bool is_wide = length == "l";
  if (conversion == 's' || conversion == '[') {
    return is_wide ? (std::wcslen(reinterpret_cast<const wchar_t*>(target)) + 1) * sizeof(wchar_t)
                   : std::strlen(target) + 1;
  }
  if (conversion == 'c') return std::max<std::size_t>(width, 1) * (is_wide ? sizeof(wchar_t) : 1);
  if (std::strchr("aefgAEFG", conversion) == nullptr) return size_of_integer(length);
  return length.empty() ? sizeof(float) : length == "l" ? sizeof(double) : sizeof(long double);
}

}  // namespace

void log_printed(const char* format, va_list values, Span target) {
  const auto read_source = [target](const char* text, std::size_t limit) {
    const std::size_t size = std::min(read_text(text, limit) + 1, limit);
    forbid_overlap(pointer_to<void>(target.begin), target.size(), text, size);
  };
  read_source(format, SIZE_MAX);
  Arguments arguments(format, values);
  while (next_conversion(format)) {
    const int position = take_position(format);
    take_any_of(format, "-+ #0'I123456789");
    if (!take_any_of(format, "*").empty()) arguments.take<int>(take_position(format));
    // With a precision, a string need not be terminated.
    std::size_t limit = SIZE_MAX;
    if (const std::string_view precision = take_any_of(format, ".*"); !precision.empty()) {
      const long given =
          precision.ends_with('*') ? arguments.take<int>(take_position(format)) : std::atol(format);
      take_any_of(format, "0123456789");
      if (given >= 0) limit = given;
    }
    const std::string_view length = take_any_of(format, "hlLqjzt");
    if (*format == '\0' || *format == 'm') continue;
    if (std::strchr("aefgAEFG", *format) != nullptr) {
      length == "L" ? static_cast<void>(arguments.take<long double>(position))
                    : static_cast<void>(arguments.take<double>(position));
    } else if (const auto* text = arguments.take<const char*>(position);
               *format == 's' && text != nullptr && length.empty()) {
      read_source(text, limit);
    } else if (*format == 's' && text != nullptr) {
      const auto* wide = reinterpret_cast<const wchar_t*>(text);
      log_read(wide, std::min(wcsnlen(wide, limit) + 1, limit) * sizeof *wide);
    } else if (*format == 'n') {
      log_write(text, size_of_integer(length));
    } else {
      note_number(address_of(text));
    }
  }
}

void log_scanned(const char* format, va_list targets, int assigned) {
  read_text(format);
  Arguments arguments(nullptr, targets);
  while (next_conversion(format)) {
    const int position = take_position(format);
    const bool is_dropped = !take_any_of(format, "*").empty();
    const std::size_t width = std::atol(format);
    take_any_of(format, "0123456789");
    const std::string_view length = take_any_of(format, "mhlLqjzt");
    const char conversion = *format;
    if (conversion == '[') format = strchrnul(format + (format[1] == '^' ? 3 : 2), ']');
    if (is_dropped) continue;
    if (conversion == '\0' || (conversion != 'n' && assigned-- <= 0)) return;
    char* target = arguments.take<char*>(position);
    if (length.starts_with('m')) {
      // libc has allocated for the program, but in the real heap.
      char*& block = *reinterpret_cast<char**>(target);
      const std::size_t size = size_scanned(conversion, length.substr(1), width, block);
      char* adopted = static_cast<char*>(std::memcpy(std::malloc(size), block, size));
      std::free(std::exchange(block, adopted));
    }
    log_write(target, size_scanned(conversion, length, width, target));
  }
}

}  // namespace lifeguard::checker
