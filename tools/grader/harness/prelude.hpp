// The standard headers that most submissions and tests include. They are compiled once for a class.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <queue>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// Never called. Its templates are instantiated with the headers, and not again for each student.
namespace lifeguard_prelude {

template <class Item>
void use_containers(Item item) {
  const auto use = [&item](auto items) {
    items.push_back(item);
    items.push_back(std::move(item));
    if (!items.empty() && items.size() > 1) item = std::move(items.front());
    items.clear();
  };
  use(std::deque<Item>());
  use(std::list<Item>());
  use(std::vector<Item>());
  std::vector<Item>(1)[0] = item;
  std::queue<Item> queue;
  queue.push(item);
  queue.push(std::move(item));
  queue.pop();
  std::optional<Item> maybe = std::nullopt;
  if (!maybe) maybe = item;
  maybe = std::optional<Item>(std::as_const(item));
  item = *std::optional<Item>(std::move(item));
}

inline void use_common_templates(std::mutex& mutex, std::vector<std::thread>& threads) {
  use_containers(0);
  use_containers(std::function<void()>());
  std::unique_lock<std::mutex>{mutex}.unlock();
  const std::lock_guard guard(mutex);
  const std::scoped_lock lock(mutex);
  threads.push_back(std::thread());
  for (std::thread& thread : threads) thread.join();
}

}  // namespace lifeguard_prelude
