// Debian's libatomic-queue-dev.
#include <atomic_queue/atomic_queue.h>

#include <cassert>

#include "../programs/case.h"
#include "../programs/subjects/together.hpp"

namespace {

template <class Queue>
void two_producers_one_consumer() {
  Queue queue;
  together([&] { queue.push(1U); }, [&] { queue.push(2U); },
           [&] { assert(queue.pop() + queue.pop() == 3); });
}

}  // namespace

CASE(atomic_elements, "verified") {
  two_producers_one_consumer<atomic_queue::AtomicQueue<unsigned, 2>>();
}

CASE(plain_elements, "verified") {
  two_producers_one_consumer<atomic_queue::AtomicQueue2<unsigned, 2>>();
}

CASE(pops_more_than_was_pushed, "livelock") {
  atomic_queue::AtomicQueue<unsigned, 2> queue;
  together([&] { queue.push(1U); }, [&] { queue.pop(); }, [&] { queue.pop(); });
}

// A real defect: pop() takes the element with a release exchange, which acquires nothing.
CASE(pointer_does_not_publish_its_target, "data-race*") {
  atomic_queue::AtomicQueue<int*, 2> queue;
  int data = 0;
  together(
      [&] {
        data = 1;
        queue.push(&data);
      },
      [&] { assert(*queue.pop() == 1); });
}
