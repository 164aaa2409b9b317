// What libstdc++'s compiled functions do to a stream, a string or a memory resource. The pass says
// where they are called. The runtime's own copy of the library has the same layouts.
#include <algorithm>
#include <cstring>
#include <ios>
#include <istream>
#include <ostream>
#include <span>
#include <streambuf>
#include <string>
#include <typeinfo>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// The Itanium ABI keeps these before an object's virtual table.
enum Prefix { virtual_base = -3, type = -1 };

std::ptrdiff_t prefix_of(const char* object, Prefix word) {
  return (*reinterpret_cast<const std::ptrdiff_t* const*>(object))[word];
}

std::string_view type_of(const char* object) {
  const auto* info = pointer_to<const std::type_info>(prefix_of(object, type));
  return info != nullptr ? info->name() : "";  // A program's own class has none under -fno-rtti.
}

// std::cout and its kin may be shared for as long as they go straight to C's streams.
bool is_synchronised(const char* buffer) {
  return !layout::in_slots(address_of(buffer)) &&
         type_of(buffer).find("stdio_sync_filebuf") != std::string_view::npos;
}

// Its get and put areas stand for a buffer. The library only calls one of the program's that has
// neither, and that may take a lock.
void log_buffer(const char* buffer, LogKind kind) {
  const std::span areas(reinterpret_cast<const char* const*>(buffer) + 1, 6);
  const bool is_only_called =
      std::ranges::count(areas, nullptr) == std::ssize(areas) &&
      image().program.contains(*reinterpret_cast<const std::uintptr_t*>(buffer)) &&
      !type_of(buffer).starts_with("St") && !type_of(buffer).starts_with("NSt");
  log_entry(areas.data(), areas.size_bytes(), is_only_called ? LogKind::read : kind);
}

// Input and output first flush the stream that theirs is tied to.
void read_tied_buffer(const char* state) {
  const std::ostream* tied = reinterpret_cast<const std::ios*>(state)->tie();
  const auto* buffer = tied != nullptr ? reinterpret_cast<const char*>(tied->rdbuf()) : nullptr;
  if (buffer != nullptr && !is_synchronised(buffer)) log_buffer(buffer, LogKind::read);
}

constexpr std::size_t format_bytes = 2 * sizeof(std::streamsize) + sizeof(std::ios::fmtflags);

}  // namespace

// A stream's precision, width and flags come first, and whatever sets one takes no lock.
LIFEGUARD_HOOK void __lifeguard_format(const char* state, LogKind kind) {
  log_entry(state + sizeof(void*), format_bytes, kind);
}

// Its error flags stand for the whole stream. Streams may share a buffer.
LIFEGUARD_HOOK void __lifeguard_stream(const char* object, StreamPart part, LogKind kind) {
  if (object == nullptr) return;  // As in tie(nullptr) and rdbuf(nullptr).
  log_read(object, 1);
  const bool is_stream = part <= StreamPart::format;
  const char* state = is_stream ? object + prefix_of(object, virtual_base) : object;
  const char* buffer =
      part == StreamPart::buffer
          ? object
          : reinterpret_cast<const char*>(reinterpret_cast<const std::ios*>(state)->rdbuf());
  if (part == StreamPart::stream && kind == LogKind::write) read_tied_buffer(state);
  if (buffer != nullptr && is_synchronised(buffer)) {
    if (is_stream)
      __lifeguard_format(state, part == StreamPart::format ? LogKind::write : LogKind::read);
    return;
  }
  if (part != StreamPart::buffer)
    log_entry(state + sizeof(void*) + format_bytes + sizeof(std::ios::iostate), 1, kind);
  if (buffer != nullptr && part != StreamPart::state) log_buffer(buffer, kind);
}

// A failed extraction leaves its target as it was.
LIFEGUARD_HOOK void __lifeguard_extracted(const std::istream* stream, const char* word) {
  if (!stream->fail()) log_write(word, std::strlen(word) + 1);
}

// The copies of a directory iterator share one position, to which each begins with a pointer.
LIFEGUARD_HOOK void __lifeguard_directory(const char* const* iterator, LogKind kind) {
  log_entry(iterator, sizeof *iterator, kind);
  if (*iterator != nullptr) log_entry(*iterator, 1, kind);
}

// One byte stands for the whole state of a resource that takes no lock.
LIFEGUARD_HOOK void __lifeguard_resource(const char* resource, int deallocates) {
  log_read(resource, 1);
  const std::string_view name = type_of(resource);
  const bool changes = (name == "NSt3pmr25monotonic_buffer_resourceE" && deallocates == 0) ||
                       name == "NSt3pmr28unsynchronized_pool_resourceE";
  if (changes) log_write(resource + sizeof(void*), 1);
}

// std::pmr's get_default_resource() and set_default_resource(), which share an atomic.
LIFEGUARD_STATE static char default_resource = 0;
static const NamedState resource_name(default_resource, "the default memory resource");
LIFEGUARD_LOGGED(void*, _ZNSt3pmr20get_default_resourceEv, ()) {
  static const bool may_change = image().imports("set_default_resourceEPNS_15memory_resourceE");
  if (may_change && !port.alone) touch(&default_resource, Order::acquire, LIFEGUARD_SITE);
  return LIFEGUARD_NEXT(void*(), "_ZNSt3pmr20get_default_resourceEv")();
}
LIFEGUARD_LOGGED(void*, _ZNSt3pmr20set_default_resourceEPNS_15memory_resourceE, (void* resource)) {
  if (!port.alone) touch(&default_resource, Order::acq_rel, LIFEGUARD_SITE);
  return LIFEGUARD_NEXT(void*(void*),
                        "_ZNSt3pmr20set_default_resourceEPNS_15memory_resourceE")(resource);
}

// std::thread's join() and detach(), which clear its id.
static void clear_thread(void (*join_or_detach)(pthread_t*), pthread_t* id) {
  log_read(id, sizeof *id);
  join_or_detach(id);
  log_write(id, sizeof *id);
}
LIFEGUARD_LOGGED(void, _ZNSt6thread4joinEv, (pthread_t * id)) {
  clear_thread(LIFEGUARD_NEXT(void(pthread_t*), "_ZNSt6thread4joinEv"), id);
}
LIFEGUARD_LOGGED(void, _ZNSt6thread6detachEv, (pthread_t * id)) {
  clear_thread(LIFEGUARD_NEXT(void(pthread_t*), "_ZNSt6thread6detachEv"), id);
}

// The copies of a locale count their references where we cannot see. The last deletes its facets.
LIFEGUARD_MODEL(void, _ZNSt6localeD1Ev, (void** locale)) {
  if (!port.alone && layout::in_heap(address_of(*locale)))
    touch(*locale, Order::acq_rel, LIFEGUARD_SITE);
  LIFEGUARD_NEXT(void(void**), "_ZNSt6localeD1Ev")(locale);
}

LIFEGUARD_HOOK void __lifeguard_string(const std::string* text, LogKind kind) {
  log_entry(text, 2 * sizeof(void*), kind);
  log_entry(text->data(), text->size() + 1, kind);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): std::_Hash_bytes.
LIFEGUARD_LOGGED(std::size_t, _ZSt11_Hash_bytesPKvmm,
                 (const void* bytes, std::size_t size, std::size_t seed)) {
  use_data(bytes, size, 1);
  return std::_Hash_bytes(bytes, size, seed);
}

// The characters that a string drops are destroyed. A constructor has not yet set the old length.
LIFEGUARD_HOOK void __lifeguard_string_length(std::string* text, std::size_t length) {
  const std::size_t old_length = std::min(text->size(), text->capacity());
  if (old_length > length) fill_as_destroyed(text->data() + length + 1, old_length - length);
}

}  // namespace lifeguard::checker
