#include "checker/hooks/hook.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "checker/hooks/racy_accesses.hpp"

namespace lifeguard::checker {
namespace {

void trace_or_log(std::uintptr_t address, std::size_t size, LogKind kind) {
  const bool is_shown = port.tracing && port.narration.wants({address, address + size}, kind);
  // Only a whole local tells whether the stack overflows.
  if (is_shown || (kind == LogKind::begin_local && size > largest_log_entry)) {
    if (is_shown) probed(pointer_to<char>(address));
    ask(service::trace,
        {.address = address, .other = static_cast<std::uintptr_t>(kind), .operand = size});
    return;
  }
  do {
    if (port.cursor == port.log.end() && ask(service::flush) != 0) hang_thread();
    const std::size_t part = std::min(size, largest_log_entry);
    *port.cursor++ = {address, part, kind};
    port.limit = std::max(port.limit, port.cursor);
    address += part;
    size -= part;
  } while (size > 0);
}

}  // namespace

[[gnu::noinline]] void log_slowly(std::uintptr_t address, std::size_t size, LogKind kind,
                                  std::uintptr_t site) {
  if (!port.simulating || (size == 0 && kind <= LogKind::begin_local)) return;
  if (kind <= LogKind::write) check_length(size, site);
  const Span bytes{address, address + size};
  const Treatment treatment =
      kind <= LogKind::write ? treatment_of(bytes, site) : Treatment::ordinary;
  if (treatment < Treatment::unwatched) {
    trace_or_log(address, size, kind);
  } else {
    ask(service::unwatched, {.address = probed(pointer_to<char>(address)),
                             .other = static_cast<std::uintptr_t>(kind),
                             .operand = size});
  }
  if (treatment != Treatment::ordinary) finish_racy_access(bytes, kind, treatment, site);
}

[[gnu::noinline]] void note_numbers(const volatile void* data, std::size_t size) {
  const Span bytes{address_of(data), address_of(data) + size};
  for (std::uintptr_t at = bytes.begin & -sizeof at; size != 0 && at < bytes.end; at += sizeof at)
    note_number(*pointer_to<const std::uintptr_t>(at));
}

[[gnu::noinline]] void use_data(const volatile void* data, std::size_t size, std::size_t unit) {
  note_numbers(data, size);
  const auto* bytes = pointer_to<const std::uint8_t>(address_of(data));
  const auto junk = static_cast<std::uint8_t>(__lifeguard_junk);
  for (std::size_t at = 0; at < size; at += unit) {
    const std::uint8_t first = bytes[at];
    if ((first | destroyed_bit) != (junk | destroyed_bit) ||
        std::count(bytes + at, bytes + at + unit, first) != static_cast<long>(unit))
      continue;
    ask(service::junk_used, {.site = LIFEGUARD_SITE, .other = first != junk, .operand = at});
  }
}

void fill_as_destroyed(void* bytes, std::size_t size) {
  log_write(std::memset(bytes, static_cast<std::uint8_t>(__lifeguard_junk ^ destroyed_bit), size),
            size);
}

std::size_t read_text(const char* text, std::size_t limit) {
  const std::size_t length = limit == SIZE_MAX ? std::strlen(text) : strnlen(text, limit);
  log_read(text, std::min(length + 1, limit));
  use_data(text, length, 1);
  return length;
}

void forbid_overlap(const void* to, std::size_t written, const void* from, std::size_t read) {
  if (std::max(address_of(to), address_of(from)) <
      std::min(address_of(to) + written, address_of(from) + read)) {
    fail_thread(FailureKind::misuse,
                "a library function is given a source and a target that overlap", 0);
  }
}

void fail_thread(FailureKind kind, const char* message, std::uintptr_t site, const char* label) {
  ask(service::fail, {.site = site,
                      .address = probed(message),
                      .other = label == nullptr ? 0 : probed(label),
                      .operand = static_cast<Value>(kind)});
  LIFEGUARD_LIBC(abort)();
  __builtin_unreachable();
}

void refuse(const char* what) {
  port.request.handler = &service::unsupported;
  if (port.simulating) capture_stack();
  ask(service::unsupported, {.address = address_of(what)});
  fail_thread(FailureKind::abort, what, 0);
}

void spoil_proof(const char* why) { ask(service::incomplete, {.address = address_of(why)}); }

const char* formatted(const char* format, ...) {
  static std::array<char, 2048> text;
  va_list values;
  va_start(values, format);
  std::vsnprintf(text.data(), text.size(), format, values);
  va_end(values);
  return text.data();
}

void describe(Action action, const char* text) {
  if (port.tracing)
    ask(service::describe, {.address = probed(text), .other = static_cast<std::uintptr_t>(action)});
}

int choose(int count, std::uintptr_t site) {
  return count < 2
             ? 0
             : static_cast<int>(ask(
                   step::choose, {.flags = flag::hidden, .site = site, .operand = Value(count)}));
}

void touch(const void* state, Order order, std::uintptr_t site) {
  ask(step::touch, {.order = order, .site = site, .address = address_of(state) | phantom_lock});
}

}  // namespace lifeguard::checker
