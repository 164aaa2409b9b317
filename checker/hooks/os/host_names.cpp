// Looking up addresses, as far as that needs no network: numbers, and "localhost".
#include <netdb.h>

#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// Each entry is one block of the checked heap, with its address after it.
addrinfo* copy_of_entries(const addrinfo* entry) {
  if (entry == nullptr) return nullptr;
  const std::size_t size = sizeof(addrinfo) + entry->ai_addrlen;
  auto* copy = static_cast<addrinfo*>(std::malloc(size));
  *copy = *entry;
  copy->ai_addr = static_cast<sockaddr*>(std::memcpy(copy + 1, entry->ai_addr, entry->ai_addrlen));
  copy->ai_next = copy_of_entries(entry->ai_next);
  log_write(copy, size);
  return copy;
}

}  // namespace

LIFEGUARD_MODEL(int, getaddrinfo,
                (const char* host, const char* service, const addrinfo* given, addrinfo** found)) {
  addrinfo hints{};
  if (given != nullptr) {
    hints = {.ai_flags = read_value(&given->ai_flags),
             .ai_family = read_value(&given->ai_family),
             .ai_socktype = read_value(&given->ai_socktype),
             .ai_protocol = read_value(&given->ai_protocol)};
  }
  const int asked = hints.ai_flags;
  hints.ai_flags = (asked & ~AI_ADDRCONFIG) | AI_NUMERICHOST | AI_NUMERICSERV;
  if (service != nullptr) read_text(service);
  if (host != nullptr && std::string_view(host, read_text(host)) == "localhost" &&
      (asked & AI_NUMERICHOST) == 0)
    host = hints.ai_family == AF_INET6 ? "::1" : "127.0.0.1";
  addrinfo* entries = nullptr;
  int error = 0;
  {
    const Unchecked unchecked;
    error = getaddrinfo(host, service, &hints, &entries);
  }
  const bool needs_names = (host != nullptr && (asked & AI_NUMERICHOST) == 0) ||
                           (service != nullptr && (asked & AI_NUMERICSERV) == 0);
  if ((error == EAI_NONAME && needs_names) || (asked & AI_CANONNAME) != 0)
    refuse("the program calls getaddrinfo for a name other than localhost, which is not modelled");
  if (error != 0) return error;
  write_value(found, copy_of_entries(entries));
  const Unchecked unchecked;
  freeaddrinfo(entries);
  return 0;
}

LIFEGUARD_MODEL(void, freeaddrinfo, (addrinfo * entries)) {
  while (entries != nullptr) std::free(std::exchange(entries, read_value(&entries->ai_next)));
}

}  // namespace lifeguard::checker
