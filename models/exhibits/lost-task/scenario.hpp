#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/lost_task.hpp"

namespace lifeguard::exhibits::lost_task {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  oracle::Ledger ledger = image_ledger(load.tasks);
  const auto resize_next = [&] {
    const std::optional<int> image = queue.try_pop();
    if (!image) return false;
    ledger.runs(*image - first_image).add(1);
    oracle::note("run resize#%d", *image);
    return true;
  };
  push_images(queue, load);
  Crew("worker", load.workers, [&](int) { resize_next(); }).join();
  while (resize_next()) continue;
  ledger.expect_all_ran();
}

inline Exhibit exhibit("lost-task", scenario<naive::LostTaskQueue<int>>,
                       scenario<textbook::IndexQueue<int>>);

}  // namespace lifeguard::exhibits::lost_task
