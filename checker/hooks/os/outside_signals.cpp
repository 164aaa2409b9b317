// The outside world, as a thread for each signal that it may send.
#include <algorithm>
#include <array>

#include "checker/hooks/os/process_signals.hpp"
#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

// The signals that a user or a service manager sends. A program that sends signals itself is taken
// to keep the two user-defined ones for that.
bool may_come_from_outside(int signal) {
  constexpr SignalSet from_terminal =
      only(SIGHUP) | only(SIGINT) | only(SIGQUIT) | only(SIGTERM) | only(SIGWINCH);
  if (signal != SIGUSR1 && signal != SIGUSR2) return (only(signal) & from_terminal) != 0;
  return std::ranges::none_of(std::array{"raise", "kill", "pthread_kill", "sigqueue", "tgkill"},
                              [](const char* name) { return image().imports(name); });
}

// Sends its signal once at any moment, and a second time if the program is stuck after that.
void* play_outside_world(void* argument) {
  const auto signal = static_cast<int>(address_of(argument));
  describe(Action::name, formatted("outside (SIG%s)", signal_name(signal)));
  const bool is_optional = has_feature(feature::ends_unsignalled);
  const Await wait{"a signal", pointer_to<void>(surroundings), 0};
  await(wait, [&] { return is_optional ? Readiness::spurious : Readiness::timeout; });
  signals().has_come_from_outside = true;
  signal_process(signal, true, 0);
  if (is_optional) return nullptr;
  await({wait.call, &signal, 0, flag::timed | flag::relative, 86'400 * one_second},
        [] { return false; });
  signal_process(signal, true, 0);
  return nullptr;
}

}  // namespace

void expect_from_outside(SignalSet wanted, std::uintptr_t site) {
  if (!port.rules.outside_signals) return;
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    if ((wanted & ~signals().expected_from_outside & only(signal)) == 0 ||
        !may_come_from_outside(signal))
      continue;
    signals().expected_from_outside |= only(signal);
    start_daemon(play_outside_world, pointer_to<void>(signal), site);
    require(feature::interruptions);
  }
}

void note_program_ends() {
  if (process_signals == nullptr || process_signals->expected_from_outside == 0) return;
  if (!process_signals->has_come_from_outside) require(feature::ends_unsignalled);
}

}  // namespace lifeguard::checker
