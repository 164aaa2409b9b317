// Signals within the process, and those that the outside world may send to it at any moment.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>

namespace lifeguard::checker {

enum class Handled { none, restarts, interrupts };

// Runs the handlers of the calling thread's pending signals.
Handled handle_pending_signals();

// Answers an errno value.
int signal_thread(int thread, int signal, std::uintptr_t site, std::optional<sigval> value = {});
// Any thread that does not block it may get it.
void signal_own_process(int signal);

// Such a handler may end the process as it likes.
bool is_handling_outside_signal();
// Call when the program ends in any other way.
void note_program_ends();

}  // namespace lifeguard::checker
