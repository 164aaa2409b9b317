#pragma once

#include "models/exhibits/props.hpp"
#include "queues/naive/lost_push.hpp"

namespace lifeguard::exhibits::lost_push {

template <class List>
void scenario(Workload load) {
  List list;
  oracle::Ledger ledger = image_ledger(load.workers);
  Crew("producer", load.workers, [&](int task) { list.push(task); }).join();
  while (const std::optional<int> task = list.try_pop()) ledger.ran(*task);
  ledger.expect_all_ran();
}

inline Exhibit exhibit("lost-push", scenario<naive::LostPushList>, scenario<textbook::FreeList>);

}  // namespace lifeguard::exhibits::lost_push
