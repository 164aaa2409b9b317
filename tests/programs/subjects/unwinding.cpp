// Locals that an exception or a return leaves behind, whether or not their functions are inlined.
#include <cassert>
#include <exception>
#include <functional>
#include <stdexcept>
#include <vector>

#include "../case.h"
#include "together.hpp"

static int* kept;
static int seen;
bool is_broken = true;

static void may_throw() {
  if (is_broken) throw std::runtime_error("broken");
}

[[gnu::always_inline]] static inline void lend_and_throw() {
  int value = 1;
  kept = &value;
  may_throw();
  kept = nullptr;
}

struct ReadsAtItsEnd {
  ~ReadsAtItsEnd() { seen = *kept; }
};

static void ignoring_errors(auto body) try { body(); } catch (const std::runtime_error&) {
  is_broken = false;
}

CASE(local_is_used_after_a_catch, "use-after-free") {
  ignoring_errors([] { lend_and_throw(); });
  together([] { seen = *kept; });
}

CASE(local_is_used_by_its_callers_cleanup, "use-after-free") {
  ignoring_errors([] {
    const ReadsAtItsEnd reader;
    lend_and_throw();
  });
}

static void read_while_throwing() {
  const ReadsAtItsEnd reader;
  may_throw();
}

CASE(local_outlives_its_callees_cleanup, "verified") {
  ignoring_errors([] {
    int value = 1;
    kept = &value;
    read_while_throwing();
  });
  assert(seen == 1);
}

[[gnu::noinline]] static void rethrow_and_catch(const std::exception_ptr& error) {
  ignoring_errors([&] { std::rethrow_exception(error); });
}

// Each depth puts the next round's locals at another place among the last round's.
template <int Depth>
[[gnu::noinline]] static void make_errors() {
  const std::exception_ptr error = std::make_exception_ptr(std::runtime_error("broken"));
  assert(error != nullptr);
  rethrow_and_catch(error);
  if constexpr (Depth > 0) make_errors<Depth - 1>();
}

CASE(frames_are_reused_after_a_catch, "verified") {
  make_errors<3>();
  make_errors<3>();
}

static std::vector<std::function<void()>> tasks;

[[gnu::noinline]] static void queue_a_read() {
  int value = 1;
  tasks.emplace_back([&value] { seen = value; });
}

[[gnu::noinline]] static void run_tasks() {
  together([] { tasks.front()(); });
}

CASE(task_reads_a_local_beside_newer_ones, "use-after-free") {
  queue_a_read();
  run_tasks();
}
