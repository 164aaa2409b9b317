// libc is not instrumented, so these tell what its commonest functions read and write.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

char* copy_of(const char* text, std::size_t length) {
  auto* copy = static_cast<char*>(std::calloc(length + 1, 1));
  if (copy == nullptr) return nullptr;
  log_write(copy, length + 1);
  return static_cast<char*>(std::memcpy(copy, text, length));
}

}  // namespace

LIFEGUARD_HOOK void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  log_read(from, size);
  log_write(to, size);
  return std::memmove(to, from, size);
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_memmove")]] decltype(__wrap_memmove) __wrap_memcpy,
    __tsan_memcpy, __tsan_memmove;

LIFEGUARD_HOOK void* __wrap_memset(void* to, int byte, std::size_t size) {
  log_write(to, size);
  return std::memset(to, byte, size);
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_memset")]] decltype(__wrap_memset) __tsan_memset;

LIFEGUARD_HOOK int __wrap_memcmp(const void* left, const void* right, std::size_t size) {
  log_read(left, size);
  log_read(right, size);
  return std::memcmp(left, right, size);
}

LIFEGUARD_HOOK std::size_t __wrap_strlen(const char* text) { return read_text(text); }

LIFEGUARD_HOOK int __wrap_strncmp(const char* left, const char* right, std::size_t limit) {
  std::size_t same = 0;
  while (same < limit && left[same] != '\0' && left[same] == right[same]) ++same;
  return __wrap_memcmp(left, right, std::min(same + 1, limit));
}

LIFEGUARD_HOOK int __wrap_strcmp(const char* left, const char* right) {
  return __wrap_strncmp(left, right, SIZE_MAX);
}

LIFEGUARD_HOOK char* __wrap_strcpy(char* to, const char* from) {
  return static_cast<char*>(__wrap_memmove(to, from, std::strlen(from) + 1));
}

LIFEGUARD_HOOK char* __wrap_strncpy(char* to, const char* from, std::size_t size) {
  read_text(from, size);
  log_write(to, size);
  return std::strncpy(to, from, size);
}

LIFEGUARD_HOOK char* __wrap_strcat(char* to, const char* from) {
  __wrap_strcpy(to + read_text(to), from);
  return to;
}

LIFEGUARD_HOOK char* __wrap_strdup(const char* text) { return copy_of(text, read_text(text)); }

LIFEGUARD_HOOK char* __wrap_strndup(const char* text, std::size_t limit) {
  return copy_of(text, read_text(text, limit));
}

LIFEGUARD_HOOK char* __wrap_strncat(char* to, const char* from, std::size_t limit) {
  log_write(to + read_text(to), read_text(from, limit) + 1);
  return std::strncat(to, from, limit);
}

LIFEGUARD_HOOK std::size_t __wrap_strnlen(const char* text, std::size_t limit) {
  return read_text(text, limit);
}

LIFEGUARD_HOOK const void* __wrap_memchr(const char* bytes, int wanted, std::size_t size) {
  const auto* found = static_cast<const char*>(std::memchr(bytes, wanted, size));
  log_read(bytes, found == nullptr ? size : found - bytes + 1);
  return found;
}

LIFEGUARD_HOOK const void* __wrap_strchr(const char* text, int wanted) {
  return __wrap_memchr(text, wanted, std::strlen(text) + 1);
}

LIFEGUARD_HOOK const char* __wrap_strstr(const char* text, const char* wanted) {
  read_text(text);
  read_text(wanted);
  return std::strstr(text, wanted);
}

LIFEGUARD_HOOK void __wrap_bzero(void* to, std::size_t size) { __wrap_memset(to, 0, size); }

LIFEGUARD_HOOK void __wrap_qsort(void* items, std::size_t count, std::size_t size,
                                 int (*compare)(const void*, const void*)) {
  log_write(items, count * size);
  std::qsort(items, count, size, compare);
}

}  // namespace lifeguard::checker
