// SimplePool with the one fault that the environment variable FAULT names, so that one compilation
// serves many tests. The file has a main() of its own, as a student's often does.
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <lifeguard/simple_pool.hpp>
#include <string_view>

using lifeguard::SimpleState;

bool fault(std::string_view name) { return name == std::getenv("FAULT"); }

struct FaultySteps : lifeguard::SimpleSteps<FaultySteps> {
  static inline std::atomic<bool> any_pool_stopped = false;

  static void start(SimpleState& pool, std::size_t workers) {
    if (fault("extra-worker")) ++workers;
    if (fault("one-worker")) workers = 1;
    SimpleSteps::start(pool, workers);
  }

  static bool accept(SimpleState& pool, Task task) {
    if (fault("inline")) return task(), true;
    if (fault("refuse-all")) return false;
    if (fault("shared-flag") && any_pool_stopped) return false;
    if (fault("overwrite-8") || fault("overwrite-1024")) {
      const std::lock_guard lock(pool.mutex);
      if (pool.queue.size() == (fault("overwrite-8") ? 8 : 1024)) return true;
    }
    if (fault("overwrite-200-with-two")) {
      const std::lock_guard lock(pool.mutex);
      if (pool.workers.size() > 1 && pool.queue.size() == 200) return true;
    }
    if (fault("late-test")) return accept_after_test(pool, std::move(task));
    return SimpleSteps::accept(pool, std::move(task)) || fault("silent-refusal");
  }

  static bool accept_after_test(SimpleState& pool, Task task) {
    std::unique_lock lock(pool.mutex);
    if (pool.stopping) return false;
    lock.unlock();
    lock.lock();
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }

  static void work(SimpleState& pool) {
    try {
      SimpleSteps::work(pool);
    } catch (const std::exception&) {
      if (fault("no-catch")) throw;
    }
  }

  static void run(SimpleState& pool, Task& task) {
    std::unique_lock lock(pool.mutex, std::defer_lock);
    if (fault("under-lock")) lock.lock();
    fault("no-catch") || fault("outer-catch") ? task() : SimpleSteps::run(pool, task);
  }

  static void wait(SimpleState& pool) {
    if (fault("counts-in-a-byte")) {
      const std::lock_guard lock(pool.mutex);
      if (static_cast<unsigned char>(pool.unfinished) == 0) return;
    }
    fault("sleep") ? std::this_thread::sleep_for(std::chrono::seconds(1)) : SimpleSteps::wait(pool);
  }

  static void await(lifeguard::SimpleJob& job, bool on_worker) {
    SimpleSteps::await(job, on_worker && !fault("no-helping"));
  }

  static void stop(SimpleState& pool) {
    if (fault("shared-flag")) any_pool_stopped = true;
    if (fault("drop")) {
      const std::lock_guard lock(pool.mutex);
      pool.unfinished -= std::exchange(pool.queue, {}).size();
    }
    SimpleSteps::stop(pool);
  }

  static void join(SimpleState& pool) {
    if (fault("no-join")) return;
    if (!fault("detach")) return SimpleSteps::join(pool);
    for (std::thread& worker : std::exchange(pool.workers, {})) worker.detach();
  }
};

using FaultyPool = lifeguard::BasicSimplePool<FaultySteps>;

int main() { return 1; }
