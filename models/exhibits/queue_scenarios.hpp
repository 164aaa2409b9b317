// Scenarios that several queue exhibits share. A queue holds image numbers.
#pragma once

#include <optional>

#include "models/exhibits/props.hpp"

namespace lifeguard::exhibits {

inline void push_images(auto& queue, Workload load) {
  for (int task = 0; task < load.tasks; ++task) queue.try_push(first_image + task);
}

// Returns whether there was an image to resize.
inline bool resize(std::optional<int> image, oracle::Ledger& ledger) {
  if (!image) return false;
  if (*image < first_image) oracle::fail("phantom-task", "a worker took a task that nobody pushed");
  ledger.ran(*image - first_image);
  return true;
}

inline void drain_and_audit(auto& queue, oracle::Ledger& ledger) {
  while (resize(queue.try_pop(), ledger)) continue;
  ledger.expect_all_ran();
}

// The queue is filled first. Then each worker takes one task.
inline void take_together(auto& queue, Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  push_images(queue, load);
  Crew("worker", load.workers, [&](int) { resize(queue.try_pop(), ledger); }).join();
  drain_and_audit(queue, ledger);
}

// Each worker tries to take one task while the queue is being filled.
inline void take_while_pushing(auto& queue, Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  Crew workers("worker", load.workers, [&](int) { resize(queue.try_pop(), ledger); });
  push_images(queue, load);
  workers.join();
  drain_and_audit(queue, ledger);
}

// The owner empties its deque from one end while thieves empty it from the other.
template <class Deque>
void pop_against_thieves(Workload load) {
  Deque deque(load.tasks);
  oracle::Ledger ledger = image_ledger(load.tasks);
  push_images(deque, load);
  Crew thieves("thief", load.workers, [&](int) {
    while (resize(deque.try_steal(), ledger)) continue;
  });
  while (resize(deque.try_pop(), ledger)) continue;
  thieves.join();
  ledger.expect_all_ran();
}

}  // namespace lifeguard::exhibits
