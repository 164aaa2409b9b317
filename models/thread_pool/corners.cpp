// Scenarios for the paths of lifeguard::ThreadPool that the others miss. Run like scenarios.cpp.
#define LIFEGUARD_POOL_TUNABLE

#include <cstdlib>
#include <new>

#include "models/thread_pool/forms.hpp"
#include "models/thread_pool/program.hpp"
#include "models/thread_pool/scarcity.hpp"

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const memory = lifeguard::pool_scenarios::take_allocation() ? std::malloc(size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main(int argc, char** argv) {
  using namespace lifeguard::pool_scenarios;
  static constexpr Scenario scenarios[] = {
      {"submitting-forms", submitting_forms},
      {"feature-forms", feature_forms},
      {"held-worker", held_worker},
      {"hooks", hooks},
      {"self-destruct", self_destruct},
      {"stop-from-signal", stop_from_signal},
      {"packing", packing},
      {"closed-lane", closed_lane},
      {"stand-by-rivals", stand_by_rivals},
      {"cutting-in", cutting_in},
      {"scarce-start", scarce_start},
      {"scarce-successor", scarce_successor},
      {"scarce-leftover", scarce_leftover},
      {"scarce-features", scarce_features},
      {"scarce-trigger", scarce_trigger},
      {"scarce-loop", scarce_loop},
      {"scarce-stack", scarce_stack},
  };
  run_named(argc, argv, scenarios);
}
