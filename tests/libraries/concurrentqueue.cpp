// Debian's libconcurrentqueue-dev.
#include <concurrentqueue/blockingconcurrentqueue.h>

#include <cassert>

#include "../programs/case.h"
#include "../programs/subjects/together.hpp"

CASE(each_item_is_taken_once, "verified") {
  moodycamel::ConcurrentQueue<int> queue;
  std::atomic<int> sum = 0;
  const auto take = [&] {
    if (int item = 0; queue.try_dequeue(item)) sum += item;
  };
  together([&] { queue.enqueue(1); }, take, take);
  take();
  assert(sum == 1);
}

LARGE_CASE(two_producers_wake_a_consumer) {
  moodycamel::BlockingConcurrentQueue<int> queue;
  together([&] { queue.enqueue(1); }, [&] { queue.enqueue(2); },
           [&] {
             int first = 0;
             int second = 0;
             queue.wait_dequeue(first);
             queue.wait_dequeue(second);
             assert(first + second == 3);
           });
}

// Its manual says so: the queue keeps each producer's order, but no order between producers.
CASE(no_order_between_producers, "assertion") {
  moodycamel::ConcurrentQueue<int> queue;
  const moodycamel::ProducerToken early(queue);
  const moodycamel::ProducerToken late(queue);
  together([&] { queue.enqueue(early, 1); });
  together([&] { queue.enqueue(late, 2); });
  int item = 0;
  assert(queue.try_dequeue(item) && item == 1);
}
