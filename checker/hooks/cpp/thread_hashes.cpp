// std::hash of a thread's id. It differs from run to run, so threads may or may not share a bucket.
#include <optional>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

LIFEGUARD_STATE std::optional<bool> hashes_collide;

}  // namespace

// The hashes always differ. Either they are consecutive, or they are equal modulo every number up
// to 32 and every power of two up to 4,096.
LIFEGUARD_HOOK std::size_t __lifeguard_hash_thread(const void* /*hasher*/, const pthread_t* id) {
  constexpr std::size_t common_multiple = 144'403'552'893'600UL << 7;
  const pthread_t handle = read_value(id);
  if (!layout::in_slots(handle) || !port.simulating) return handle;
  // Only the first call takes steps: whichever thread makes it, both answers are tried.
  if (!hashes_collide) {
    const bool chosen = choose(2, LIFEGUARD_SITE) != 0;
    touch(&hashes_collide, Order::relaxed, LIFEGUARD_SITE);
    hashes_collide = hashes_collide.value_or(chosen);
  }
  const int thread = identified(static_cast<int>((handle - layout::slot(0)) / layout::slot_bytes));
  return 1 + thread * (*hashes_collide ? common_multiple : 1);
}

}  // namespace lifeguard::checker
