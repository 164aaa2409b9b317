// SimplePool for a server that keeps the signed-in user in a thread-local variable.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::textbook {

inline constexpr int anonymous = 0;
inline thread_local int current_user = anonymous;

struct RequestSteps : SimpleSteps<RequestSteps> {
  static void run(SimpleState& pool, Task& task) {
    SimpleSteps::run(pool, task);
    // Here and not in the task, which might throw or forget.
    current_user = anonymous;
  }
};

using RequestPool = BasicSimplePool<RequestSteps>;

}  // namespace lifeguard::textbook
