// lifeguard/checker.h.
#include "checker/hooks/hook.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {

LIFEGUARD_HOOK void lifeguard_fail(const char* kind, const char* message) {
  if (port.simulating) fail_thread(kind, message, 0);
  Machine::instance().reword_failure(kind, message);
  std::longjmp(after_explaining, 1);
}

LIFEGUARD_HOOK void lifeguard_note(const char* text) { describe(Action::note, text); }
LIFEGUARD_HOOK void lifeguard_name_thread(const char* name) { describe(Action::name, name); }

LIFEGUARD_HOOK void lifeguard_outcome(const char* text) {
  if (port.simulating) ask({.op = Op::outcome, .address = probed(text)});
}

LIFEGUARD_HOOK int lifeguard_choose(int count) {
  constexpr int most = 1 << 20;
  if (!port.simulating || count < 2) return 0;
  if (count > most) refuse("lifeguard_choose() among more than a million values");
  return static_cast<int>(ask({.op = Op::choose, .site = LIFEGUARD_SITE, .operand = Value(count)}));
}

LIFEGUARD_HOOK int lifeguard_tally(int* counter, int amount) {
  if (!port.simulating) return *counter += amount;
  return static_cast<int>(ask({.op = Op::tally,
                               .site = LIFEGUARD_SITE,
                               .address = probed(counter),
                               .operand = static_cast<unsigned>(amount)}));
}

LIFEGUARD_HOOK void lifeguard_on_failure(void (*explain)(void*, const char*), void* context) {
  process.explain = explain;
  process.explain_context = context;
}

}  // namespace lifeguard::checker
