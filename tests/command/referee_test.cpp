#include <gtest/gtest.h>

#include "checker/referee/relacy_referee.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::uintptr_t data = 0x1000;
constexpr std::uintptr_t flag = 0x2000;

Event step(int thread, Action action, Order order = Order::plain, int reads_from = -1) {
  Event event;
  event.thread = thread;
  event.action = action;
  event.order = order;
  event.address = flag;
  event.size = 4;
  event.reads_from = reads_from;
  return event;
}

Event aimed_at(int other, Event event) {
  event.other = other;
  return event;
}

// Thread 1 writes the data, these events follow from number 1 on, and thread 2 reads the data.
bool races_across(std::vector<Event> events) {
  events.insert(events.begin(), step(1, Action::write));
  events.push_back(step(2, Action::read));
  events.front().address = events.back().address = data;
  return relacy_sees_race(events, 0, static_cast<int>(events.size()) - 1);
}

TEST(Referee, OrdersThroughLocksSemaphoresAndThreads) {
  using enum Action;
  EXPECT_TRUE(races_across({}));
  EXPECT_FALSE(races_across({step(1, lock), step(1, unlock), step(2, lock)}));
  EXPECT_TRUE(races_across({step(1, lock_shared), step(1, unlock), step(2, lock_shared)}));
  EXPECT_TRUE(races_across({step(1, lock), step(1, unlock), step(3, write), step(2, lock)}));
  EXPECT_FALSE(races_across({step(1, sem_post), step(2, sem_wait)}));
  EXPECT_FALSE(races_across({aimed_at(1, step(0, join)), aimed_at(2, step(0, spawn))}));
  EXPECT_FALSE(races_across({step(2, wait), aimed_at(2, step(1, notify_one)), step(2, woken)}));
  EXPECT_TRUE(races_across({step(1, notify_one), step(2, wait), step(2, timeout)}));
}

TEST(Referee, OrdersThroughAtomicsAsCpp20Does) {
  using enum Action;
  using enum Order;
  EXPECT_FALSE(races_across({step(1, write, release), step(2, read, acquire, 1)}));
  EXPECT_TRUE(races_across({step(1, write, relaxed), step(2, read, acquire, 1)}));
  EXPECT_TRUE(races_across({step(1, write, release), step(2, read, relaxed, 1)}));
  EXPECT_FALSE(races_across(
      {step(1, write, release), step(3, update, relaxed, 1), step(2, read, acquire, 2)}));
  EXPECT_TRUE(
      races_across({step(1, write, release), step(1, write, relaxed), step(2, read, acquire, 2)}));
  EXPECT_FALSE(races_across({step(1, fence, release), step(1, write, relaxed),
                             step(2, read, relaxed, 2), step(2, fence, acquire)}));
  EXPECT_TRUE(races_across({step(1, fence, seq_cst), step(2, fence, seq_cst)}));
}

}  // namespace
}  // namespace lifeguard::checker
