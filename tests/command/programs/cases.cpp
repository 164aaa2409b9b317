// Faulty programs, chosen by the first argument. The tests read how each failure is explained.
#include <array>
#include <atomic>
#include <cassert>
#include <deque>
#include <future>
#include <memory>
#include <semaphore>
#include <string_view>
#include <thread>
#include <vector>

namespace {

void run_twice(const auto& body) {
  const std::jthread first(body);
  const std::jthread second(body);
}

struct Stats {
  long started = 0;
  double load = 0;
};

struct Server {
  std::vector<std::unique_ptr<Stats>> shards;
  std::shared_ptr<Stats> totals = std::make_shared<Stats>();
  std::deque<int> tasks;
  std::array<bool, 3> busy{};
};

void race_in(std::string_view part) {
  Server server;
  for (int i = 0; i < 2; ++i) server.shards.push_back(std::make_unique<Stats>());
  if (part == "vector") run_twice([&] { server.shards[1]->load = 0.5; });
  if (part == "shared") run_twice([&] { ++server.totals->started; });
  if (part == "deque") run_twice([&] { server.tasks.push_back(7); });
  if (part == "array") run_twice([&] { server.busy[2] = true; });
}

struct Node {
  Node* next = nullptr;
};

void lost_push() {
  std::atomic<Node*> top = nullptr;
  run_twice([&] {
    auto* node = new Node{top.load()};
    top.store(node);
  });
  assert(top.load()->next != nullptr);
}

void stale_read() {
  std::atomic<const char*> message = "empty";
  std::atomic<bool> sent = false;
  const std::jthread sender([&] {
    message.store("hello", std::memory_order_relaxed);
    sent.store(true, std::memory_order_relaxed);
  });
  while (!sent.load(std::memory_order_relaxed)) std::this_thread::yield();
  assert(message.load(std::memory_order_relaxed)[0] == 'h');
}

void unkept_promise() {
  std::promise<int> promise;
  std::future<int> answer = promise.get_future();
  std::jthread([&] { answer.get(); }).join();
}

void library_semaphore() {
  std::counting_semaphore<> permits(0);
  const std::jthread first([&] { permits.acquire(); });
  const std::jthread second([&] { permits.acquire(); });
  permits.release();
  permits.release();
}

}  // namespace

int main(int, char** argv) {
  const std::string_view name = argv[1];
  if (name.starts_with("race-in-")) race_in(name.substr(8));
  if (name == "lost-push") lost_push();
  if (name == "stale-read") stale_read();
  if (name == "unkept-promise") unkept_promise();
  if (name == "semaphore") library_semaphore();
}
