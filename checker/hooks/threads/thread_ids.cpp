// The hashes of threads' ids, and their order. Both differ from run to run.
#include <optional>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

LIFEGUARD_STATE std::optional<bool> hashes_collide;
LIFEGUARD_STATE std::optional<bool> ids_descend;

// Only the first call takes steps: whichever thread makes it, both answers are tried.
bool chosen_once(std::optional<bool>& answer, std::uintptr_t site) {
  if (!answer) {
    const bool chosen = choose(2, site) != 0;
    touch(&answer, Order::relaxed, site);
    answer = answer.value_or(chosen);
  }
  return *answer;
}

// Each lies at the same place in its thread's slot.
bool is_thread_id(std::uintptr_t number) {
  return layout::in_slots(number) && (number - port.handle) % layout::slot_bytes == 0;
}

}  // namespace

// The hashes always differ. Either they are consecutive, or they are equal modulo every number up
// to 32 and every power of two up to 4,096.
LIFEGUARD_HOOK std::size_t __lifeguard_hash_thread(const void* /*hasher*/, const pthread_t* id) {
  constexpr std::size_t common_multiple = 144'403'552'893'600UL << 7;
  const pthread_t handle = read_value(id);
  if (!layout::in_slots(handle) || !port.simulating) return handle;
  const bool collide = chosen_once(hashes_collide, LIFEGUARD_SITE);
  const int thread = identified(static_cast<int>((handle - layout::slot(0)) / layout::slot_bytes));
  return 1 + thread * (collide ? common_multiple : 1);
}

// See checker/pass/thread_ids.cpp.
LIFEGUARD_HOOK std::uint64_t __lifeguard_id_order(std::uint64_t left, std::uint64_t right) {
  if (!is_thread_id(left) || !is_thread_id(right) || left == right || !port.simulating) return 0;
  note_number(left);
  note_number(right);
  return chosen_once(ids_descend, LIFEGUARD_SITE) ? UINT64_MAX : 0;
}

}  // namespace lifeguard::checker
