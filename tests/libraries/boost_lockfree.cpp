// Boost.Lockfree, from Debian's libboost-dev.
#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>
#include <cassert>

#include "../programs/case.h"
#include "../programs/subjects/together.hpp"

namespace {

template <class Container>
void pass_in_order(Container& container, int count) {
  together(
      [&] {
        for (int item = 0; item < count;) item += static_cast<int>(container.push(item));
      },
      [&] {
        for (int expected = 0, item = 0; expected < count;) {
          if (container.pop(item)) assert(item == expected++);
        }
      });
}

// Pushes reuse the nodes that pops have just freed.
template <class Container>
void recycle_nodes() {
  Container container(2);
  container.push(1);
  twice([&] {
    if (int item = 0; container.pop(item)) container.push(item);
  });
}

}  // namespace

CASE(single_producer_ring_wraps, "verified") {
  boost::lockfree::spsc_queue<int, boost::lockfree::capacity<2>> ring;
  pass_in_order(ring, 4);
}

CASE(two_producers_on_a_single_producer_ring, "data-race") {
  boost::lockfree::spsc_queue<int, boost::lockfree::capacity<2>> ring;
  twice([&] { ring.push(1); });
}

CASE(queue_passes_an_item, "verified") {
  boost::lockfree::queue<int> queue(2);
  pass_in_order(queue, 1);
}

// Real races, by design: a pop reads a node that another thread may be reusing, and discards what
// it read when its CAS fails.
CASE(queue_reads_a_recycled_node, "data-race*") { recycle_nodes<boost::lockfree::queue<int>>(); }
CASE(stack_reads_a_recycled_node, "data-race*") { recycle_nodes<boost::lockfree::stack<int>>(); }
