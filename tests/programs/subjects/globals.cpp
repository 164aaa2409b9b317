// Objects that allocate and start threads before main, and end after it.
#include <cassert>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "../case.h"
#include "together.hpp"

namespace {

class Logger {
 public:
  ~Logger() {
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    if (wakes_at_the_end) changed_.notify_one();
    writer_.join();
    assert(lines_written_ == expected_lines);
  }

  void log(const std::string& line) {
    const std::lock_guard lock(mutex_);
    lines_.push_back(line);
  }

  bool wakes_at_the_end = true;
  std::size_t expected_lines = 1;

 private:
  void write_at_the_end() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_; });
    lines_written_ = lines_.size();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> lines_{"a first line, too long for the string's own buffer"};
  std::size_t lines_written_ = 0;
  bool closed_ = false;
  std::thread writer_{[this] { write_at_the_end(); }};
};

Logger logger;
std::vector<int> table(100);

}  // namespace

CASE(global_thread, "verified") {
  logger.expected_lines = 3;
  twice([] { logger.log("line"); });
}

CASE(global_block_is_fresh_each_time, "verified") {
  together([] { ++table[0]; }, [] { ++table[1]; });
  table.resize(1000);
  assert(table[0] == 1 && table[1] == 1);
}

CASE(race_on_a_global_block, "data-race") {
  twice([] { ++table[0]; });
}

CASE(destructor_hangs, "deadlock") { logger.wakes_at_the_end = false; }

CASE(exit_runs_destructors, "assertion") {
  logger.expected_lines = 2;
  std::exit(0);
}

CASE(detached_thread_outlives_a_global, "@(use-after-free|data-race)") {
  std::thread([] { ++table[0]; }).detach();
}
