// The subject for a pool behind <lifeguard/adapter.h>.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#include <lifeguard/adapter.h>

#include <array>
#include <utility>

#include "models/contract/c_other_call.h"
#include "models/contract/subject.hpp"

namespace lifeguard::contract {
namespace {

void run_job(void* job) { static_cast<Job*>(job)->run(); }

Answer submit_through_adapter(void* pool, Job& job) {
  const long status = lifeguard_pool_submit(pool, run_job, &job);
  return {status == LIFEGUARD_NO_STATUS ? Answer::Kind::silent : Answer::Kind::code, status};
}

template <int Number>
Answer call_other(void* pool, std::span<Job* const> jobs) {
  Job* const job = jobs.empty() ? nullptr : jobs[0];
  const bool says_no = lifeguard_pool_other_call(pool, Number, run_job, job) == 0;
  return {says_no ? Answer::Kind::refused : Answer::Kind::silent};
}

template <int... Numbers>
void offer_other_calls(Subject& pool, std::integer_sequence<int, Numbers...> /*all*/) {
  pool.other_call = [](int number) { return std::array{call_other<Numbers>...}[number]; };
}

long creation_status = no_status;

template <auto& Function, class... Arguments>
long without_status(void* pool, Arguments... arguments) {
  Function(pool, arguments...);
  return no_status;
}

}  // namespace

Subject subject() {
  Subject pool;
  pool.create = lifeguard_pool_create;
  pool.destroy = lifeguard_pool_destroy;
  pool.constructor = "workers, capacity";
  pool.written_in_c = true;
  pool.plain = {"submit", "function, argument", submit_through_adapter};
  pool.creation_status = &creation_status;
  offer_other_calls(pool, std::make_integer_sequence<int, lifeguard_most_other_calls>());
  const auto add = [&pool](bool is_defined, const Method& method) {
    if (is_defined) pool.methods.push_back(method);
  };
  add(lifeguard_pool_wait != nullptr, {"wait", without_status<lifeguard_pool_wait>});
  add(lifeguard_pool_shutdown != nullptr, {"shutdown", without_status<lifeguard_pool_shutdown>});
  add(lifeguard_pool_pause != nullptr, {"pause", without_status<lifeguard_pool_pause>});
  add(lifeguard_pool_resume != nullptr, {"resume", without_status<lifeguard_pool_resume>});
  add(lifeguard_pool_resize != nullptr,
      {"resize", nullptr, without_status<lifeguard_pool_resize, int>});
  return pool;
}

}  // namespace lifeguard::contract

void* lifeguard_run_second(void* /*ignored*/, void* argument) {
  lifeguard::contract::run_job(argument);
  return nullptr;
}

void lifeguard_creation_returned(long status) { lifeguard::contract::creation_status = status; }
