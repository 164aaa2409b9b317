// Each of two workers runs a parent task that submits a child and waits for it. A worker whose
// parent has finished goes on to the other parent's child.
#pragma once

#include <array>

#include "models/relacy/relacy.hpp"

namespace lifeguard::relacy {

struct Child {
  rl::atomic<bool> queued;
  rl::semaphore<Child> done;

  void run_if_queued() {
    if (queued($).exchange(false)) {
      unsigned previous = 0;
      done.post(1, previous, $);
    }
  }

  void wait() { done.wait(false, false, $); }
};

struct Block {
  static void get(Child& child) { child.wait(); }
};

struct RunIfUnstarted {
  static void get(Child& child) {
    child.run_if_queued();
    child.wait();
  }
};

template <class Future>
struct NestedWait : rl::test_suite<NestedWait<Future>, workers> {
  std::array<Child, workers> children;

  void before() {
    for (Child& child : children) {
      child.queued($).store(false);
      child.done.init(false, 0, 1, $);
    }
  }

  void thread(unsigned worker) {
    children.at(worker).queued($).store(true);
    Future::get(children.at(worker));
    children.at(1 - worker).run_if_queued();
  }

  void after() {
    for (Child& child : children) {
      child.done.deinit($);
    }
  }
};

}  // namespace lifeguard::relacy
