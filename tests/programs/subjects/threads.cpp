// std::thread and std::jthread, what each thread owns, and the containers that threads share.
#include <atomic>
#include <cassert>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "../case.h"
#include "together.hpp"

using namespace std::chrono_literals;

CASE(arguments_are_copied, "verified") {
  std::string text = "a text too long for the string's own buffer";
  std::size_t length = 0;
  std::thread thread([&length](const std::string& copy) { length = copy.size(); }, text);
  text.clear();
  thread.join();
  assert(length > 0);
}

CASE(forgets_to_join, "terminate") {
  const std::thread thread([] {});
}

CASE(exception_escapes_a_thread, "terminate") {
  together([] { throw std::runtime_error("escaped"); });
}

CASE(exception_escapes_main, "terminate") { throw std::runtime_error("escaped"); }

CASE(joining_itself_throws, "verified") {
  std::mutex mutex;
  std::unique_lock starting(mutex);
  std::atomic<bool> threw = false;
  std::thread thread;
  thread = std::thread([&] {
    const std::lock_guard started(mutex);
    try {
      thread.join();
    } catch (const std::system_error&) {
      threw = true;
    }
  });
  starting.unlock();
  while (!threw) std::this_thread::yield();
  thread.join();
}

CASE(detached_thread_outlives_its_data, "@(use-after-free|data-race)") {
  auto data = std::make_unique<int>(1);
  std::thread([raw = data.get()] { ++*raw; }).detach();
  std::this_thread::sleep_for(1s);
}

CASE(detached_thread_shares_its_data, "verified") {
  const auto data = std::make_shared<std::atomic<int>>(1);
  std::thread([data] { ++*data; }).detach();
  ++*data;
}

CASE(jthread_stops_and_joins, "verified") {
  int result = 0;
  {
    const std::jthread thread([&](const std::stop_token& token) {
      while (!token.stop_requested()) std::this_thread::sleep_for(1ms);
      result = 1;
    });
  }
  assert(result == 1);
}

CASE(jthread_joined_without_a_stop, "livelock") {
  std::jthread thread([](const std::stop_token& token) {
    while (!token.stop_requested()) std::this_thread::yield();
  });
  thread.join();
}

CASE(stop_callback_runs_at_most_once, "verified") {
  const std::stop_source source;
  together([&] { source.request_stop(); },
           [&] {
             int calls = 0;
             {
               const std::stop_callback callback(source.get_token(), [&] { ++calls; });
             }
             assert(calls <= 1);
           });
}

CASE(each_thread_has_its_own_exception, "verified") {
  std::atomic<int> tickets = 0;
  twice([&] {
    const int ticket = tickets++;
    try {
      try {
        throw ticket;
      } catch (...) {
        ++tickets;
        throw;
      }
    } catch (int caught) {
      assert(caught == ticket && std::uncaught_exceptions() == 0);
    }
  });
}

namespace {

std::atomic<int> alive;

struct Tracked {
  Tracked() { ++alive; }
  ~Tracked() { --alive; }
  std::vector<int> items{1};
};

}  // namespace

CASE(thread_local_dies_before_the_join_returns, "verified") {
  twice([] {
    thread_local Tracked own;
    own.items.push_back(2);
    assert(own.items.size() == 2);
  });
  assert(alive == 0);
}

CASE(local_static_is_made_once, "verified") {
  twice([] {
    static const Tracked shared;
    assert(shared.items.size() == 1 && alive == 1);
  });
}

CASE(local_static_is_not_locked, "@(data-race|use-after-free|double-free)") {
  twice([] {
    static Tracked shared;
    shared.items.push_back(2);
  });
}

CASE(thread_ids_as_keys, "verified") {
  std::mutex mutex;
  std::map<std::thread::id, int> visits{{std::this_thread::get_id(), 1}};
  twice([&] {
    const std::lock_guard lock(mutex);
    ++visits[std::this_thread::get_id()];
  });
  assert(visits.size() == 3 && std::thread::hardware_concurrency() > 0);
}

CASE(own_elements_of_a_vector, "verified") {
  std::vector<char> done(2);
  together([&] { done[0] = 1; }, [&] { done[1] = 1; });
}

CASE(own_elements_of_a_vector_of_bool, "data-race") {
  std::vector<bool> done(2);
  together([&] { done[0] = true; }, [&] { done[1] = true; });
}

CASE(unguarded_map, "data-race") {
  std::map<int, int> map;
  together([&] { map[1] = 1; }, [&] { map[2] = 2; });
}

CASE(list_tested_outside_the_lock, "data-race") {
  std::list<int> list;
  together([&] { list.push_back(1); }, [&] { alive = list.empty() ? 1 : 0; });
}

CASE(map_searched_outside_the_lock, "data-race") {
  std::map<int, int> map{{2, 0}, {1, 0}};
  together([&] { map.emplace(3, 0); }, [&] { assert(map.contains(1)); });
}

CASE(lists_and_maps_under_a_lock, "verified") {
  std::mutex mutex;
  std::list<int> list{1};
  std::map<int, int> map{{1, 0}};
  twice([&] {
    const std::lock_guard lock(mutex);
    list.splice(list.end(), std::list{list.front() + 1});
    list.pop_front();
    map.erase(map.begin());
    map.emplace(list.front(), 0);
  });
  assert(list == std::list{3} && map.begin()->first == 3);
}

CASE(unguarded_string, "data-race") {
  std::string text = "a text too long for the string's own buffer";
  text.reserve(100);
  twice([&] { text += "!"; });
}

CASE(manipulator_races_with_output, "data-race") {
  std::jthread other([] { std::cout << std::hex; });
  std::cout << 10;
}

CASE(cout_is_no_race, "verified") {
  twice([] { std::cout << "thread " << std::this_thread::get_id() << ' ' << 1.5 << std::endl; });
}

CASE(width_of_cout_is_set_by_two, "data-race") {
  twice([] { std::cout << std::setw(6) << 1; });
}

CASE(tied_stream_is_flushed_by_another_thread, "data-race") {
  static std::ostringstream log;
  std::cerr.tie(&log);
  const std::jthread writer([] { log << 1; });
  std::cerr << 2;
}

CASE(own_string_streams, "verified") {
  std::atomic<int> tickets = 0;
  twice([&] {
    std::ostringstream stream;
    stream << "a text too long for the string's own buffer " << tickets++;
    stream << tickets++ << std::to_string(2.5);
    assert(stream.str().ends_with("2.500000"));
  });
}

CASE(unguarded_string_stream, "data-race") {
  std::ostringstream stream;
  twice([&] { stream << 1; });
}

CASE(file_streams, "verified") {
  std::ifstream source(__FILE__);
  std::ofstream log("lifeguard-test.log");
  std::mutex mutex;
  twice([&] {
    const std::lock_guard lock(mutex);
    std::string word;
    assert(source >> word && log << word << std::endl);
  });
  std::string word;
  assert(source >> word && word == "and");
  assert(source.seekg(-2, std::ios::end) >> word && word == "}");
}

CASE(times_its_work, "verified") {
  const auto start = std::chrono::steady_clock::now();
  twice([] { std::this_thread::sleep_for(1h); });
  assert(std::chrono::steady_clock::now() - start >= 1h);
}

CASE(sleep_until_returns, "verified") {
  const auto deadline = std::chrono::system_clock::now() + 1h;
  twice([=] { std::this_thread::sleep_until(deadline); });
  assert(std::chrono::system_clock::now() >= deadline);
}

CASE(seeds_from_random_device, "@(verified|no-bug-found*)") {
  twice([] {
    std::minstd_rand random(std::random_device{}());
    std::this_thread::sleep_for(1ms * (random() % 10));
  });
}

namespace {

// The thread may call run() before Worker's constructor or after its destructor.
struct Runnable {
  virtual ~Runnable() { thread.join(); }
  virtual void run() {}
  std::thread thread{[this] { run(); }};
};

struct Worker : Runnable {
  void run() override { ++alive; }
};

}  // namespace

CASE(base_class_starts_the_thread, "data-race") {
  Worker worker;
  ++alive;
}

CASE(shared_ptr_orders_the_destructor, "verified") {
  auto first = std::make_shared<Tracked>();
  auto second = first;
  const auto use_and_drop = [](std::shared_ptr<Tracked>& owner) {
    assert(owner->items.size() == 1);
    owner.reset();
  };
  together([&] { use_and_drop(first); }, [&] { use_and_drop(second); });
  assert(alive == 0);
}

CASE(weak_ptr_locks_or_expires, "verified") {
  auto owner = std::make_shared<Tracked>();
  together([&] { owner.reset(); },
           [observer = std::weak_ptr(owner)] {
             if (const auto locked = observer.lock()) assert(locked->items.size() == 1);
           });
}

CASE(one_shared_ptr_on_two_threads, "@(data-race|use-after-free)") {
  auto owner = std::make_shared<int>();
  together([&] { owner.reset(); }, [&] { assert(std::shared_ptr(owner).use_count() < 3); });
}

CASE(use_count_orders_nothing, "data-race") {
  const auto owner = std::make_shared<int>();
  std::thread thread([copy = owner] { ++*copy; });
  if (owner.use_count() == 1) ++*owner;
  thread.join();
}

CASE(streams_may_be_untied, "verified") {
  std::cin.tie(nullptr);
  std::ostringstream text;
  text.tie(nullptr);
  assert(std::cin.tie() == nullptr);
}

static std::size_t own_hash() { return std::hash<std::thread::id>()(std::this_thread::get_id()); }

static std::size_t hash_of_another_thread() {
  std::size_t hash = 0;
  std::thread([&] { hash = own_hash(); }).join();
  return hash;
}

CASE(thread_hashes_may_share_a_bucket, "assertion") {
  assert(own_hash() % 7 != hash_of_another_thread() % 7);
}
CASE(thread_hashes_may_not_share_a_bucket, "assertion") {
  assert(own_hash() % 8 == hash_of_another_thread() % 8);
}
CASE(thread_hashes_differ_and_stay, "verified") {
  const std::size_t first = own_hash();
  assert(first != hash_of_another_thread() && first == own_hash());
}

static bool older_thread_has_smaller_id() {
  const std::jthread older([] {});
  const std::jthread younger([] {});
  const bool is_smaller = older.get_id() < younger.get_id();
  assert(is_smaller == (younger.get_id() > older.get_id()));
  assert(is_smaller == (std::min(older.get_id(), younger.get_id()) == older.get_id()));
  return is_smaller;
}
CASE(thread_ids_may_ascend, "assertion") { assert(!older_thread_has_smaller_id()); }
CASE(thread_ids_may_descend, "assertion") { assert(older_thread_has_smaller_id()); }
CASE(thread_ids_keep_one_order, "verified") { older_thread_has_smaller_id(); }

struct Commas : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

CASE(own_facet_formats_a_number, "verified") {
  twice([] {
    std::ostringstream text;
    text.imbue(std::locale(std::locale::classic(), new Commas));
    text << 12345;
    assert(text.str() == "12,345");
  });
}

static void list_a_folder_twice(bool shares_position) {
  std::filesystem::create_directory("listed");
  for (const char* name : {"listed/a", "listed/b"}) std::ofstream(name) << 1;
  const std::filesystem::directory_iterator first("listed");
  auto second = shares_position ? first : std::filesystem::directory_iterator("listed");
  together([&] { ++second; }, [&] { assert(!first->path().empty()); });
}

CASE(directory_iterators_share_a_position, "data-race") { list_a_folder_twice(true); }
CASE(directory_iterators_are_apart, "verified") { list_a_folder_twice(false); }
