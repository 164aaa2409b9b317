// Our own pools as the contract's subject, for runs on real threads. POOL names the class.
#include <lifeguard/simple_pool.hpp>
#include <lifeguard/thread_pool.hpp>

#include "models/contract/shape.hpp"

lifeguard::contract::Subject lifeguard::contract::subject() {
  return Shape<POOL>::describe(LIFEGUARD_CONSTRUCTOR(workers))
      .submits(LIFEGUARD_MEMBER(post))
      .gives_futures(LIFEGUARD_MEMBER(submit))
      .attempts(LIFEGUARD_MEMBER(try_post))
      .has(LIFEGUARD_MEMBER(wait), LIFEGUARD_MEMBER(shutdown))
      .subject;
}
