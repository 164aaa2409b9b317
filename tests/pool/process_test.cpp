// What the pool makes of its process on Linux: cores, signals, fork(), plug-ins and thread
// priorities.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <lifeguard/pool/completion_queue.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "tests/pool/support.hpp"

namespace lifeguard::testing {
namespace {

TEST(DefaultSize, FollowsTheAffinity) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(ThreadPool().options().workers, 1U);
  }).join();
}

TEST(DefaultSize, GivesWayToMaxWorkers) {
  EXPECT_EQ(ThreadPool({.max_workers = 1}).options().workers, 1U);
  EXPECT_EQ(ThreadPool({.max_workers = 100'000}).options().workers, PoolOptions().workers);
}

// What 64 cores come to in a process that sees these files.
long cores_with(const std::string& groups, std::map<std::string, std::string> files) {
  const std::filesystem::path root = ::testing::TempDir() + "cgroup-" + std::to_string(getpid());
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = (root / "sys/fs/cgroup" / name).lexically_normal();
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const long cores = detail::within_quota(64, root);
  std::filesystem::remove_all(root);
  return cores;
}

TEST(DefaultSize, FollowsTheSmallestQuotaOfEitherVersion) {
  EXPECT_EQ(cores_with("0::/\n", {{"cpu.max", "150000 100000\n"}}), 2);
  EXPECT_EQ(cores_with("0::/\n", {{"cpu.max", "1000 100000\n"}}), 1);
  EXPECT_EQ(cores_with("0::/\n", {{"cpu.max", "max 100000\n"}}), 64);
  EXPECT_EQ(cores_with("0::/\n", {{"cpu.max", "9000000 100000\n"}}), 64);
  EXPECT_EQ(cores_with("0::/a b/c\n",
                       {{"a b/cpu.max", "300000 100000\n"}, {"a b/c/cpu.max", "800000 100000\n"}}),
            3);
  const std::string groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n0::/\n";
  EXPECT_EQ(cores_with(groups, {{"cpu/cpu.cfs_quota_us", "200000\n"},
                                {"cpu/cpu.cfs_period_us", "50000\n"},
                                {"cpu/other/cpu.cfs_quota_us", "1\n"},
                                {"cpu/other/cpu.cfs_period_us", "1\n"}}),
            4);
  EXPECT_EQ(
      cores_with(groups, {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "50000\n"}}),
      64);
  EXPECT_EQ(cores_with("nonsense", {}), 64);
}

template <typename Action>
bool is_refused(Action action) {
  try {
    action();
    return false;
  } catch (const std::logic_error&) {
    return true;
  }
}

TEST(Fork, TheChildIsRefusedAndCanDestroyEverythingAndMakeItsOwnPool) {
  Latch release(1);
  auto pool = std::make_unique<ThreadPool>(
      PoolOptions{.workers = 1, .max_workers = 2, .stuck_after = std::chrono::hours(1)});
  auto group = std::make_unique<TaskGroup>(*pool);
  auto completions = std::make_unique<CompletionQueue<void>>();
  group->post([&] { release.wait(); });
  completions->add(pool->submit([&] { release.wait(); }));
  auto unfinished = pool->submit([&] { release.wait(); });
  const pid_t child = fork();
  if (child == 0) {
    const bool refused =
        is_refused([&] { pool->post([] {}); }) && is_refused([&] { pool->submit([] {}); }) &&
        is_refused([&] { return pool->try_post([] {}); }) && is_refused([&] { pool->wait(); }) &&
        is_refused([&] { return pool->stats(); }) && is_refused([&] { unfinished.get(); }) &&
        is_refused([&] { group->wait(); }) && is_refused([&] { completions->next(); });
    completions.reset();
    group.reset();
    pool->shutdown();
    pool.reset();
    _exit(refused && ThreadPool(1).submit([] { return true; }).get() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  release.count_down();
  unfinished.get();
}

template <typename Signature>
Signature* from_plugin(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(dlopen(POOL_PLUGIN, RTLD_NOW), name));
}

TEST(PlugIns, KnowTheWorkersOfTheProgramsPool) {
  ThreadPool pool(1);
  EXPECT_EQ(from_plugin<int(ThreadPool&)>("nested_get")(pool), 42);
  auto waiting = pool.submit(from_plugin<void(ThreadPool&)>("wait_for_pool"), std::ref(pool));
  EXPECT_THROW(waiting.get(), std::logic_error);
}

TEST(PlugIns, MayMakeThePoolThatTheProgramUses) {
  const std::unique_ptr<ThreadPool> pool(from_plugin<ThreadPool*()>("make_pool")());
  EXPECT_EQ(pool->submit([&] { return pool->submit([] { return 1; }).get(); }).get(), 1);
}

bool is_asleep(pid_t thread) {
  std::string state;
  std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat") >> state >> state >> state;
  return state == "S";
}

// Only sleeping gives a real-time thread's core to an ordinary thread that holds the lock.
TEST(RealTime, AThreadThatCannotGetALanesLockSleeps) {
  using detail::Caller;
  for (const std::size_t earlier_turns : {std::size_t{0}, detail::tuning.bias_after}) {
    detail::BiasedMutex mutex;
    for (std::size_t turn = 0; turn < earlier_turns; ++turn) {
      const detail::BiasedLock lock(mutex, Caller::owner);
    }
    std::atomic<pid_t> id = 0;
    std::jthread rival;
    const detail::BiasedLock held(mutex, Caller::owner);
    rival = std::jthread([&] {
      id = gettid();
      const detail::BiasedLock lock(mutex, Caller::rival);
    });
    await([&] { return id != 0 && is_asleep(id); });
  }
}

// The proofs take the kernel's fence on trust. Here the real one revokes the bias, many times.
TEST(BiasedMutex, ExcludesARivalWithTheKernelsFence) {
  constexpr int revocations = 2000;
  detail::BiasedMutex mutex(0);  // Each of the owner's turns earns the bias.
  volatile long count = 0;
  long own_turns = 0;
  {
    const std::jthread owner([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++own_turns) {
        const detail::BiasedLock lock(mutex, detail::Caller::owner);
        count = count + 1;
      }
    });
    for (int turn = 0; turn < revocations; ++turn) {
      detail::pause(64);
      const detail::BiasedLock lock(mutex, detail::Caller::rival);
      count = count + 1;
    }
  }
  EXPECT_EQ(count, own_turns + revocations);
}

TEST(Lifecycle, ASignalHandlerMayRequestAStop) {
  static ThreadPool* signalled = nullptr;
  ThreadPool pool(1);
  Blocker blocker(pool);
  auto queued = pool.submit([] { return 1; });
  EXPECT_FALSE(pool.wait_for_stop_request(moment));
  signalled = &pool;
  const auto previous = std::signal(SIGUSR1, [](int) { signalled->request_stop(); });
  const std::jthread sender([] { std::raise(SIGUSR1); });
  EXPECT_TRUE(pool.wait_for_stop_request());
  std::signal(SIGUSR1, previous);
  EXPECT_EQ(rejection_of([&] { pool.post([] { FAIL(); }); }), Reason::shut_down);
  blocker.open();
  EXPECT_EQ(queued.get(), 1);
}

TEST(Operating, AnIdleWorkerSleeps) {
  ThreadPool pool(1);
  const pid_t worker = pool.submit(gettid).get();
  await([&] { return is_asleep(worker); });
  EXPECT_EQ(pool.stats().active_workers, 0U);
}

TEST(Operating, ThreadsAreNamed) {
  const auto own_name = [] {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    return std::string(name.data());
  };
  EXPECT_EQ(ThreadPool({.workers = 1, .name = "io"}).submit(own_name).get(), "io-0");
  EXPECT_EQ(ThreadPool({.workers = 1, .name = "a-very-long-pool-name"}).submit(own_name).get(),
            "a-very-long-p-0");
}

}  // namespace
}  // namespace lifeguard::testing
