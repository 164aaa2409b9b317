#include "course/harness/scenarios.hpp"

#include <thread>

#include "bounded_queue.hpp"

namespace {

using lifeguard::course::expect;
using lifeguard::oracle::fail;
using lifeguard::oracle::Ledger;
using lifeguard::oracle::Tally;

void push(BoundedQueue& queue, int item) {
  expect(queue.push(item), "push returned false on an open queue");
}

int pop(BoundedQueue& queue) {
  const auto item = queue.pop();
  if (!item) fail("wrong-result", "pop returned nothing on an open queue");
  return *item;
}

void in_order() {
  BoundedQueue queue(2);
  push(queue, 0);
  push(queue, 1);
  std::thread producer([&] { push(queue, 2); });
  for (const int item : {0, 1, 2}) expect(pop(queue) == item, "items came out of order");
  producer.join();
}

void bounded() {
  BoundedQueue queue(1);
  Tally pops_begun;
  std::thread producer([&] {
    push(queue, 0);
    push(queue, 1);
    if (pops_begun.read() == 0) fail("over-capacity", "a queue of capacity 1 took 2 items");
  });
  pops_begun.add(1);
  pop(queue);
  producer.join();
}

void crowd() {
  BoundedQueue queue(1);
  Ledger ledger(2, "item ", 0);
  std::thread first_producer([&] { push(queue, 0); });
  std::thread second_producer([&] { push(queue, 1); });
  std::thread consumer([&] { ledger.ran(pop(queue)); });
  ledger.ran(pop(queue));
  first_producer.join();
  second_producer.join();
  consumer.join();
}

template <class Call>
void close_on_two_callers(BoundedQueue& queue, Call call) {
  std::thread first(call);
  std::thread second(call);
  queue.close();
  first.join();
  second.join();
}

void close_consumers() {
  BoundedQueue queue(1);
  close_on_two_callers(queue, [&] { expect(!queue.pop(), "an empty queue gave an item"); });
}

void close_producers() {
  BoundedQueue queue(1);
  push(queue, 0);
  close_on_two_callers(queue, [&] { expect(!queue.push(1), "a full queue took an item"); });
}

void close_race() {
  BoundedQueue queue(1);
  bool accepted = false;
  std::thread producer([&] { accepted = queue.push(0); });
  queue.close();
  const bool delivered = queue.pop().has_value();
  producer.join();
  if (accepted && !delivered) fail("lost-task", "push returned true, and pop never gave the item");
  expect(accepted || !delivered, "push returned false, and pop gave the item");
}

}  // namespace

int main(int argc, char** argv) {
  return lifeguard::course::run_named(argc, argv,
                                      {{"in-order", in_order},
                                       {"bounded", bounded},
                                       {"crowd", crowd},
                                       {"close-consumers", close_consumers},
                                       {"close-producers", close_producers},
                                       {"close-race", close_race}});
}
