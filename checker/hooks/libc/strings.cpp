// What libc's functions on strings and bytes read and write, where that depends on the contents.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <numeric>
#include <vector>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/allocation.hpp"

namespace lifeguard::checker {
namespace {

void use_bytes(const char* bytes, std::size_t size) {
  log_read(bytes, size);
  use_data(bytes, size, 1);
}

char* copy_of(const char* text, std::size_t length, std::uintptr_t site) {
  auto* copy = static_cast<char*>(allocate_for_program(length + 1, site));
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, text, length);
  copy[length] = '\0';
  log_write(copy, length + 1);
  return copy;
}

// A parser reads as far as the first character that it does not take.
template <auto Parse, class... Base>
auto parse_number(const char* text, char** rest, Base... base) {
  char* end = nullptr;
  const auto number = Parse(text, &end, base...);
  use_bytes(text, end - text + 1);
  write_value(rest, end);
  return number;
}

std::size_t common_length(const char* left, const char* right, std::size_t limit) {
  std::size_t same = 0;
  while (same < limit && left[same] != '\0' && left[same] == right[same]) ++same;
  return std::min(same + 1, limit);
}

const Model number_parsers[]{{"strtol", parse_number<std::strtol, int>, Callers::program},
                             {"strtoul", parse_number<std::strtoul, int>, Callers::program},
                             {"strtoll", parse_number<std::strtoll, int>, Callers::program},
                             {"strtoull", parse_number<std::strtoull, int>, Callers::program},
                             {"strtoimax", parse_number<std::strtol, int>, Callers::program},
                             {"strtoumax", parse_number<std::strtoul, int>, Callers::program},
                             {"strtof", parse_number<std::strtof>, Callers::program},
                             {"strtod", parse_number<std::strtod>, Callers::program},
                             {"strtold", parse_number<std::strtold>, Callers::program}};

}  // namespace

LIFEGUARD_LOGGED(long, atol, (const char* text)) {
  return parse_number<std::strtol>(text, nullptr, 10);
}
LIFEGUARD_ALIAS(atoi, atol);
LIFEGUARD_ALIAS(atoll, atol);
LIFEGUARD_LOGGED(double, atof, (const char* text)) {
  return parse_number<std::strtod>(text, nullptr);
}

LIFEGUARD_LOGGED(int, memcmp, (const char* left, const char* right, std::size_t size)) {
  log_read(left, size);
  log_read(right, size);
  const std::size_t same = std::mismatch(left, left + size, right).first - left;
  for (const char* bytes : {left, right}) use_data(bytes, std::min(same + 1, size), 1);
  return std::memcmp(left, right, size);
}
LIFEGUARD_ALIAS(bcmp, memcmp);

LIFEGUARD_LOGGED(void, bcopy, (const void* from, void* to, std::size_t size)) {
  log_read(from, size);
  log_write(std::memmove(to, from, size), size);
}
LIFEGUARD_LOGGED(char*, mempcpy, (char* to, const void* from, std::size_t size)) {
  forbid_overlap(to, size, from, size);
  model_bcopy(from, to, size);
  return to + size;
}
LIFEGUARD_LOGGED(void*, memccpy, (char* to, const char* from, int last, std::size_t size)) {
  const auto* found = static_cast<const char*>(std::memchr(from, last, size));
  void* end = model_mempcpy(to, from, found == nullptr ? size : found - from + 1);
  return found == nullptr ? nullptr : end;
}
LIFEGUARD_LOGGED(void, bzero, (void* to, std::size_t size)) {
  log_write(std::memset(to, 0, size), size);
}
LIFEGUARD_ALIAS(explicit_bzero, bzero);

LIFEGUARD_LOGGED(const void*, memchr, (const char* bytes, int wanted, std::size_t size)) {
  const auto* found = static_cast<const char*>(std::memchr(bytes, wanted, size));
  use_bytes(bytes, found == nullptr ? size : found - bytes + 1);
  return found;
}
LIFEGUARD_LOGGED(const void*, memrchr, (const void* bytes, int wanted, std::size_t size)) {
  log_read(bytes, size);
  return memrchr(bytes, wanted, size);
}
LIFEGUARD_LOGGED(const void*, memmem,
                 (const void* bytes, std::size_t size, const void* wanted,
                  std::size_t wanted_size)) {
  log_read(bytes, size);
  log_read(wanted, wanted_size);
  return memmem(bytes, size, wanted, wanted_size);
}

LIFEGUARD_LOGGED(std::size_t, strlen, (const char* text)) { return read_text(text); }
LIFEGUARD_LOGGED(std::size_t, strnlen, (const char* text, std::size_t limit)) {
  return read_text(text, limit);
}

LIFEGUARD_LOGGED(int, strncmp, (const char* left, const char* right, std::size_t limit)) {
  return model_memcmp(left, right, common_length(left, right, limit));
}
LIFEGUARD_LOGGED(int, strcmp, (const char* left, const char* right)) {
  return model_strncmp(left, right, SIZE_MAX);
}
LIFEGUARD_LOGGED(int, strncasecmp, (const char* left, const char* right, std::size_t limit)) {
  read_text(left, limit);
  read_text(right, limit);
  return strncasecmp(left, right, limit);
}

LIFEGUARD_LOGGED(const char*, strchrnul, (const char* text, int wanted)) {
  const char* found = strchrnul(text, wanted);
  use_bytes(text, found - text + 1);
  return found;
}
LIFEGUARD_LOGGED(const char*, strchr, (const char* text, int wanted)) {
  const char* found = model_strchrnul(text, wanted);
  return *found == static_cast<char>(wanted) ? found : nullptr;
}
LIFEGUARD_ALIAS(index, strchr);

LIFEGUARD_LOGGED(std::size_t, strspn, (const char* text, const char* letters)) {
  read_text(letters);
  const std::size_t length = std::strspn(text, letters);
  use_bytes(text, length + 1);
  return length;
}
LIFEGUARD_LOGGED(std::size_t, strcspn, (const char* text, const char* letters)) {
  read_text(letters);
  const std::size_t length = std::strcspn(text, letters);
  use_bytes(text, length + 1);
  return length;
}

LIFEGUARD_LOGGED(char*, stpcpy, (char* to, const char* from)) {
  return model_mempcpy(to, from, read_text(from) + 1) - 1;
}
LIFEGUARD_LOGGED(char*, strcpy, (char* to, const char* from)) {
  model_stpcpy(to, from);
  return to;
}
LIFEGUARD_LOGGED(char*, strncpy, (char* to, const char* from, std::size_t size)) {
  check_length(size);
  forbid_overlap(to, size, from, std::min(read_text(from, size) + 1, size));
  log_write(std::strncpy(to, from, size), size);
  return to;
}
LIFEGUARD_LOGGED(char*, strncat, (char* to, const char* from, std::size_t limit)) {
  char* end = to + read_text(to);
  const std::size_t added = read_text(from, limit);
  forbid_overlap(end, added + 1, from, std::min(added + 1, limit));
  std::strncat(to, from, limit);
  log_write(end, added + 1);
  return to;
}
LIFEGUARD_LOGGED(char*, strcat, (char* to, const char* from)) {
  return model_strncat(to, from, SIZE_MAX);
}

LIFEGUARD_LOGGED(char*, strdup, (const char* text)) {
  return copy_of(text, read_text(text), LIFEGUARD_SITE);
}
LIFEGUARD_LOGGED(char*, strndup, (const char* text, std::size_t limit)) {
  return copy_of(text, read_text(text, limit), LIFEGUARD_SITE);
}

LIFEGUARD_LOGGED(char*, strsep, (char** rest, const char* separators)) {
  char* token = read_value(rest);
  if (token == nullptr) return nullptr;
  char* end = token + model_strcspn(token, separators);
  write_value(rest, *end == '\0' ? nullptr : end + 1);
  if (*end != '\0') write_value(end, '\0');
  return token;
}

LIFEGUARD_LOGGED(char*, strtok_r, (char* text, const char* separators, char** rest)) {
  char* token = text != nullptr ? text : read_value(rest);
  token += model_strspn(token, separators);
  char* end = token + model_strcspn(token, separators);
  write_value(rest, *end == '\0' ? end : end + 1);
  if (*end != '\0') write_value(end, '\0');
  return token == end ? nullptr : token;
}

LIFEGUARD_STATE static char* strtok_position = nullptr;
static const NamedState strtok_name(strtok_position, "strtok's position");

LIFEGUARD_LOGGED(char*, strtok, (char* text, const char* separators)) {
  return model_strtok_r(text, separators, &strtok_position);
}

LIFEGUARD_LOGGED(std::size_t, strftime,
                 (char* to, std::size_t size, const char* format, const tm* time)) {
  read_text(format);
  log_read(time, sizeof *time);
  const std::size_t length = std::strftime(to, size, format, time);
  log_write(to, std::min(length + 1, size));
  return length;
}

LIFEGUARD_LOGGED(int, __xpg_strerror_r, (int error, char* to, std::size_t size)) {
  const std::string_view text = std::strerror(error);
  if (size == 0) return ERANGE;
  to[text.copy(to, size - 1)] = '\0';
  log_write(to, std::min(text.size() + 1, size));
  return text.size() < size ? 0 : ERANGE;
}
LIFEGUARD_LOGGED(const char*, strerror_r, (int error)) { return std::strerror(error); }

LIFEGUARD_LOGGED(wchar_t*, wmemmove, (wchar_t * to, const wchar_t* from, std::size_t count)) {
  model_bcopy(from, to, count * sizeof *to);
  return to;
}
LIFEGUARD_LOGGED(wchar_t*, wmemcpy, (wchar_t * to, const wchar_t* from, std::size_t count)) {
  model_mempcpy(reinterpret_cast<char*>(to), from, count * sizeof *to);
  return to;
}
LIFEGUARD_LOGGED(wchar_t*, wcscpy, (wchar_t * to, const wchar_t* from)) {
  return model_wmemcpy(to, from, std::wcslen(from) + 1);
}
LIFEGUARD_LOGGED(wchar_t*, wmemset, (wchar_t * to, wchar_t letter, std::size_t count)) {
  log_write(std::wmemset(to, letter, count), count * sizeof *to);
  return to;
}
LIFEGUARD_LOGGED(int, wmemcmp, (const wchar_t* left, const wchar_t* right, std::size_t count)) {
  log_read(left, count * sizeof *left);
  log_read(right, count * sizeof *right);
  return std::wmemcmp(left, right, count);
}
LIFEGUARD_LOGGED(const wchar_t*, wmemchr,
                 (const wchar_t* text, wchar_t wanted, std::size_t count)) {
  log_read(text, count * sizeof *text);
  return std::wmemchr(text, wanted, count);
}

// libc's own would keep items in memory that is not rolled back while the comparison takes steps.
LIFEGUARD_LOGGED(void, qsort_r,
                 (char* items, std::size_t count, std::size_t size,
                  int (*compare)(const void*, const void*, void*), void* context)) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
    return compare(items + left * size, items + right * size, context) < 0;
  });
  const std::vector<char> unsorted(items, items + count * size);
  for (std::size_t place = 0; place < count; ++place)
    std::memcpy(items + place * size, &unsorted[order[place] * size], size);
  if (count > 1) log_write(items, count * size);
}
// Both ABIs let a function ignore an argument too many.
LIFEGUARD_ALIAS(qsort, qsort_r);

}  // namespace lifeguard::checker
