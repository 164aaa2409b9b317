#include "course/harness/scenarios.hpp"

#include <thread>

#include "wait_group.hpp"

namespace {

std::thread start_work(WaitGroup& group, bool& finished) {
  group.add();
  return std::thread([&] {
    finished = true;
    group.done();
  });
}

void expect_finished(const bool& finished) {
  if (!finished) lifeguard::oracle::fail("early-wait", "wait returned before the work was done");
}

void visible() {
  WaitGroup group;
  bool first_finished = false;
  bool second_finished = false;
  std::thread first = start_work(group, first_finished);
  std::thread second = start_work(group, second_finished);
  group.wait();
  expect_finished(first_finished);
  expect_finished(second_finished);
  first.join();
  second.join();
}

void waiters() {
  WaitGroup group;
  bool finished = false;
  std::thread worker = start_work(group, finished);
  const auto wait = [&] {
    group.wait();
    expect_finished(finished);
  };
  std::thread other_waiter(wait);
  wait();
  other_waiter.join();
  worker.join();
}

void reuse() {
  WaitGroup group;
  group.wait();
  for (int round = 0; round < 2; ++round) {
    bool finished = false;
    std::thread worker = start_work(group, finished);
    group.wait();
    expect_finished(finished);
    worker.join();
  }
}

void destroy() {
  auto* group = new WaitGroup;
  bool finished = false;
  std::thread worker = start_work(*group, finished);
  group->wait();
  delete group;
  expect_finished(finished);
  worker.join();
}

}  // namespace

int main(int argc, char** argv) {
  return lifeguard::course::run_named(
      argc, argv,
      {{"visible", visible}, {"waiters", waiters}, {"reuse", reuse}, {"destroy", destroy}});
}
