// The rules under which a program is checked. A verdict holds for these.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace lifeguard::checker {

enum class MemoryModel { rc11, tso, sc };

// In the order of MemoryModel.
inline constexpr std::array memory_model_names{"rc11", "tso", "sc"};

// As Rules::exit_status, for a test that is meant to fail.
constexpr int any_status_but_zero = -1;
// And for a program whose status means nothing.
constexpr int any_status = -2;

// The reason for refusing an execution that passes its limit of steps ends with this.
inline constexpr std::string_view endless_loop_advice = "a loop may wait for ever while it counts";

struct Rules {
  int spurious = 1;  // Spurious events in one execution.
  int faults = 0;    // Thread starts and allocations that may fail in one execution.
  // A deadline nearer than this may come at any moment. A further one has to be waited for.
  double horizon_seconds = 1;
  bool fair_clock = false;  // Time passes only while no thread can run.
  // The clock runs ahead of the program's sleeps and waits by less than the horizon in all. An
  // expectation that fails only with more is then no bug, but it still prevents a proof.
  bool limits_delays = false;
  bool outside_signals = true;  // A user may send SIGINT and its kin at any moment.
  int exit_status = 0;          // The one that counts as success.
  bool leaks = false;           // An unreachable block at the end is a failure.
  MemoryModel memory_model = MemoryModel::rc11;
  std::size_t most_steps = SIZE_MAX;  // In one execution, if that is below the machine's own limit.

  bool accepts_exit(int status) const {
    if (exit_status == any_status) return true;
    return exit_status == any_status_but_zero ? status != 0 : status == exit_status;
  }
};

// Each may be switched off, to test that it loses no behaviour. See docs/algorithm.md.
struct Reductions {
  bool partial_order = true;
  bool state_caching = true;
  bool dead_values = true;
  bool detours = true;
  bool read_runs = true;
  bool symmetry = true;
  bool join_runs = true;
  bool blind_additions = true;
  bool learnt_sharing = true;
  bool lazy_features = true;

  // These four count on each step saying all that it shares with other threads.
  bool skips_orders() const { return partial_order || detours || symmetry || join_runs; }
  void try_every_order() { partial_order = detours = symmetry = join_runs = false; }
};

inline constexpr std::array reduction_switches{
    std::pair("partial-order", &Reductions::partial_order),
    std::pair("state-caching", &Reductions::state_caching),
    std::pair("dead-values", &Reductions::dead_values),
    std::pair("detours", &Reductions::detours),
    std::pair("read-runs", &Reductions::read_runs),
    std::pair("symmetry", &Reductions::symmetry),
    std::pair("join-runs", &Reductions::join_runs),
    std::pair("blind-additions", &Reductions::blind_additions),
    std::pair("learnt-sharing", &Reductions::learnt_sharing),
    std::pair("lazy-features", &Reductions::lazy_features)};

}  // namespace lifeguard::checker
