// Scenarios for the parts of the queues that their everyday scenarios do not reach.
#include <atomic>
#include <lifeguard/blocking_queue.hpp>
#include <stdexcept>
#include <thread>

#include "models/contract/named_scenario.hpp"

namespace {

namespace oracle = lifeguard::oracle;

std::atomic<bool> armed = false;

void throw_once_if_armed() {
  if (armed.exchange(false)) throw std::runtime_error("no item");
}

template <class Action>
void ignoring_failure(Action action) {
  try {
    action();
  } catch (const std::runtime_error&) {
    oracle::note("catch the item's exception");
  }
}

void size_during_push() {
  lifeguard::BlockingQueue<int> queue;
  std::thread producer([&] { queue.push(0); });
  if (queue.size() > 1) oracle::fail("wrong-count", "the queue holds more than was pushed");
  producer.join();
}

// Two threads wait for one wake-up. The one that gets it throws, and must pass it on.
template <class Action, class Release>
void one_of_two_throws(Action action, Release release) {
  std::thread first([&] { ignoring_failure(action); });
  std::thread second([&] { ignoring_failure(action); });
  release();
  first.join();
  second.join();
}

void push_throws() {
  struct Item {
    explicit Item(int /*number*/) { throw_once_if_armed(); }
  };
  lifeguard::BlockingQueue<Item> queue(1);
  queue.push(0);
  armed = true;
  one_of_two_throws([&] { queue.push(1); }, [&] { queue.pop(); });
}

void pop_throws() {
  struct Item {
    explicit Item(int /*number*/) {}
    Item(const Item& /*other*/) { throw_once_if_armed(); }
  };
  lifeguard::BlockingQueue<Item> queue;
  armed = true;
  one_of_two_throws([&] { queue.pop(); }, [&] { queue.push(0); });
}

}  // namespace

int main(int argc, char** argv) {
  oracle::run_named(argc, argv,
                    {
                        {"size", size_during_push},
                        {"push-throws", push_throws},
                        {"pop-throws", pop_throws},
                    });
}
