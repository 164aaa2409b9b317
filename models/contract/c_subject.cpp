// The subject for a pool behind <lifeguard/adapter.h>.
#include <lifeguard/adapter.h>

#include "models/contract/subject.hpp"

namespace lifeguard::contract {
namespace {

void run_job(void* job) { static_cast<Job*>(job)->run(); }

Answer submit_through_adapter(void* pool, Job& job) {
  const long status = lifeguard_pool_submit(pool, run_job, &job);
  return {status == LIFEGUARD_NO_STATUS ? Answer::Kind::silent : Answer::Kind::code, status};
}

}  // namespace

Subject subject() {
  Subject pool;
  pool.create = lifeguard_pool_create;
  pool.destroy = lifeguard_pool_destroy;
  pool.constructor = "workers, capacity";
  pool.written_in_c = true;
  pool.plain = {"submit", "function, argument", submit_through_adapter};
  if (lifeguard_pool_wait != nullptr) pool.methods.push_back({"wait", lifeguard_pool_wait});
  if (lifeguard_pool_shutdown != nullptr) {
    pool.methods.push_back({"shutdown", lifeguard_pool_shutdown});
  }
  return pool;
}

}  // namespace lifeguard::contract

void* lifeguard_run_second(void* /*ignored*/, void* argument) {
  lifeguard::contract::run_job(argument);
  return nullptr;
}
