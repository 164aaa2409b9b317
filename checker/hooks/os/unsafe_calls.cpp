#include "checker/hooks/os/unsafe_calls.hpp"

#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {

static thread_local const void* half_changed = nullptr;

// Until some handler makes such a call, it does not matter where one comes in.
void offer_interruption_within(const void* state, const char* deed, std::uintptr_t site) {
  if (half_changed == state) {
    fail_thread(FailureKind::misuse,
                formatted("a signal handler %s, and has interrupted a call that does", deed), site);
  }
  if (is_in_handler) return require(feature::unsafe_handlers);
  if (!has_feature(feature::unsafe_handlers) || own_interruptions().cancel_requested) return;
  half_changed = state;
  ask(step::pause, {.site = site});
  half_changed = nullptr;
}

}  // namespace lifeguard::checker
