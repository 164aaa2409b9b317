// Thread-specific data.
#include <climits>
#include <utility>

#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

struct Specific {
  Specific* next;
  pthread_key_t key;
  void* value;
};

thread_local Specific* specifics = nullptr;

LIFEGUARD_STATE struct {
  Cleanup* list = nullptr;  // The argument is the key.
  unsigned made = 0;
  unsigned in_use = 0;
} keys;

// They are kept in order of their keys, in which glibc calls the destructors.
Specific** place_for(pthread_key_t key) {
  Specific** link = &specifics;
  while (*link != nullptr && (*link)->key < key) link = &(*link)->next;
  return link;
}

Cleanup** link_to_key(pthread_key_t key) {
  Cleanup** link = &keys.list;
  while (*link != nullptr && address_of((*link)->argument) != key) link = &(*link)->next;
  return link;
}

bool was_created(pthread_key_t key) { return key - PTHREAD_KEYS_MAX < keys.made; }

// A use reads the key's node, and so races with a deletion that is not ordered after it.
void use_key(pthread_key_t key, std::uintptr_t site) {
  if (!was_created(key)) return;
  const Cleanup* node = *link_to_key(key);
  if (node == nullptr)
    fail_thread(FailureKind::misuse, "a pthread_key_t is used after it was deleted", site);
  log_read(&node->argument, 1);
}

}  // namespace

void run_key_destructors() {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (Specific* specific = specifics; specific != nullptr; specific = specific->next) {
      void* value = std::exchange(specific->value, nullptr);
      if (value == nullptr) continue;
      static const bool may_be_deleted =
          image().imports("pthread_key_delete") || image().imports("tss_delete");
      if (may_be_deleted && !port.alone) touch(&keys, Order::relaxed, 0);
      const Cleanup* key = *link_to_key(specific->key);
      if (key != nullptr && key->function != nullptr) key->function(value);
    }
  }
  while (specifics != nullptr) delete std::exchange(specifics, specifics->next);
}

// Keys made before main belong to libc; ours are numbered after its last.
LIFEGUARD_HOOK int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(pthread_key_create)(key, destructor);
  if (keys.in_use == PTHREAD_KEYS_MAX) return EAGAIN;
  ++keys.in_use;
  write_value(key, PTHREAD_KEYS_MAX + keys.made++);
  prepend(keys.list, destructor, pointer_to<void>(*key));
  return 0;
}

LIFEGUARD_HOOK int pthread_key_delete(pthread_key_t key) noexcept {
  if (!port.alone) touch(&keys, Order::relaxed, LIFEGUARD_SITE);
  Cleanup** link = link_to_key(key);
  if (*link == nullptr) return EINVAL;
  --keys.in_use;
  delete std::exchange(*link, (*link)->next);
  return 0;
}

LIFEGUARD_HOOK void* pthread_getspecific(pthread_key_t key) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_getspecific)(key);
  use_key(key, LIFEGUARD_SITE);
  const Specific* specific = *place_for(key);
  return specific == nullptr || specific->key != key ? nullptr : specific->value;
}

LIFEGUARD_HOOK int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_setspecific)(key, value);
  use_key(key, LIFEGUARD_SITE);
  if (!was_created(key) && image().is_instrumented(LIFEGUARD_SITE) &&
      image().bounds.prebuilt[0] == '\0')
    fail_thread(FailureKind::misuse, "a pthread_key_t is used that was never created",
                LIFEGUARD_SITE);
  Specific*& specific = *place_for(key);
  if (specific == nullptr || specific->key != key) specific = new Specific{specific, key, nullptr};
  specific->value = const_cast<void*>(value);
  return 0;
}

}  // namespace lifeguard::checker
