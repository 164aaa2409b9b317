// pool_soak TASKS [SEED]
//
// Runs pool after pool with random options, submitters, throws, rejections and shutdowns, and
// accounts for every task: it ran once, or it was dropped and the pool said so. Now and then it
// runs groups, continuations and a loop too.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <lifeguard/pool/completion_queue.hpp>
#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/loops.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <lifeguard/thread_pool.hpp>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using lifeguard::Overload;
using lifeguard::Rejected;
using lifeguard::Shutdown;
using std::chrono::microseconds;

void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "pool_soak: %s\n", complaint);
  std::abort();
}

// What the submitter was told.
enum class Answer : std::uint8_t { not_submitted, accepted, ran, rejected };

// Plain memory, so that ThreadSanitizer checks the ordering that the pool promises.
struct Record {
  std::uint8_t runs = 0;
  bool posted = false;
  Answer answer = Answer::not_submitted;
};

struct Thrown {};

class Round {
 public:
  Round(std::size_t tasks, std::mt19937& random)
      : records_(tasks), seed_(random()), pool_(random_options(random)) {}

  // Returns how many tasks ran.
  std::uint64_t play(std::mt19937& random) {
    const std::size_t submitters = 1 + random() % 4;
    stop_at_ = random() % (records_.size() * 3);
    stop_mode_ = random() % 2 == 0 ? Shutdown::drain : Shutdown::discard;
    {
      std::vector<std::jthread> threads;
      threads.reserve(submitters);
      for (std::size_t i = 0; i < submitters; ++i) {
        threads.emplace_back([this, i, submitters] { submit_share(i, submitters); });
      }
    }
    if (random() % 2 == 0) {
      pool_.wait();
    } else {
      pool_.shutdown(stop_mode_);
    }
    return audit();
  }

  [[nodiscard]] std::uint64_t submitted() const {
    return std::ranges::count_if(
        records_, [](const Record& record) { return record.answer != Answer::not_submitted; });
  }

 private:
  lifeguard::PoolOptions random_options(std::mt19937& random) {
    const std::size_t workers = 1 + random() % 4;
    return {.workers = workers,
            .max_workers = workers + random() % 2 * 2,
            .keep_alive = microseconds(random() % 200),
            .capacity = std::size_t{1} << (random() % 17),
            .overload = static_cast<Overload>(random() % 5),
            .on_error = [this](const lifeguard::TaskFailure&) { ++errors_; }};
  }

  [[nodiscard]] std::uint64_t roll(std::size_t task) const {
    return ((task + seed_) * 0x9e3779b97f4a7c15) >> 40;
  }
  [[nodiscard]] bool throws(std::size_t task) const { return roll(task) % 257 == 0; }

  // Even tasks come from outside, and each may submit the odd one after it.
  void run(std::size_t task) {
    ++records_[task].runs;
    if (task % 2 == 0) submit(task + 1, nullptr);
    if (throws(task)) throw Thrown();
  }

  void submit_share(std::size_t submitter, std::size_t submitters) {
    lifeguard::CompletionQueue<void> unclaimed;
    for (std::size_t task = submitter * 2; task + 1 < records_.size(); task += submitters * 2) {
      if (task / 2 == stop_at_ / 2) pool_.shutdown(stop_mode_);
      submit(task, &unclaimed);
      if (records_[task].answer == Answer::rejected && pool_.stop_requested()) break;
    }
    while (unclaimed.size() > 3) require(unclaimed.next()->ready(), "a completion was not ready");
  }

  void submit(std::size_t task, lifeguard::CompletionQueue<void>* unclaimed) {
    Record& record = records_[task];
    const auto body = [this, task] { run(task); };
    const auto post = [&](bool accepted) {
      record.posted = true;
      return accepted ? Answer::accepted : Answer::rejected;
    };
    const std::uint64_t form = roll(task) % 64;
    try {
      if (form < (unclaimed != nullptr ? 1 : 16)) {
        pool_.submit(body).get();
        record.answer = Answer::ran;
      } else if (form < 24) {
        auto future = pool_.submit(body);
        record.answer = Answer::accepted;
        if (unclaimed != nullptr && form < 4) unclaimed->add(std::move(future));
      } else if (form < 28) {
        record.answer = post(pool_.post_for(microseconds(form % 2), body));
      } else {
        record.answer = post(pool_.post(body));
      }
    } catch (const Thrown&) {
      record.answer = Answer::ran;
    } catch (const Rejected&) {
      record.answer = Answer::rejected;
    }
  }

  std::uint64_t audit() {
    const lifeguard::PoolStats stats = pool_.stats();
    const bool may_drop = pool_.options().overload >= Overload::discard ||
                          (pool_.stop_requested() && stop_mode_ == Shutdown::discard);
    std::uint64_t ran = 0;
    std::uint64_t posted_throws = 0;
    for (std::size_t task = 0; task < records_.size(); ++task) {
      const auto [runs, posted, answer] = records_[task];
      require(runs <= 1, "a task ran twice");
      require(runs == 0 || answer == Answer::accepted || answer == Answer::ran,
              "a rejected task ran");
      require(runs == 1 || answer != Answer::ran, "a future was ready for a task that never ran");
      require(runs == 1 || answer != Answer::accepted || may_drop, "a task was lost");
      ran += runs;
      if (runs == 1 && posted && throws(task)) ++posted_throws;
    }
    require(ran == stats.completed, "the count of completed tasks is wrong");
    require(std::accumulate(stats.rejections.begin(), stats.rejections.end(), ran) == submitted(),
            "a task neither ran nor was counted as rejected");
    require(posted_throws == errors_ && errors_ == stats.failed, "an exception was lost");
    return ran;
  }

  std::vector<Record> records_;
  std::uint64_t seed_;
  std::size_t stop_at_ = 0;
  Shutdown stop_mode_ = Shutdown::drain;
  std::atomic<std::uint64_t> errors_ = 0;
  lifeguard::ThreadPool pool_;
};

// Counts the leaves of a tree of groups, whose workers fetch, steal and help each other.
int count_leaves(lifeguard::ThreadPool& pool, int depth, int width) {
  if (depth == 0) return 1;
  std::vector<int> counts(width);
  lifeguard::TaskGroup group(pool);
  for (int& count : counts) group.post([&] { count = count_leaves(pool, depth - 1, width); });
  group.wait();
  return std::accumulate(counts.begin(), counts.end(), 0);
}

// The links of a chain share plain memory, and are added while the earlier ones run.
int count_links(lifeguard::ThreadPool& pool, int links) {
  int count = 0;
  auto last = pool.submit([] {});
  for (int link = 0; link < links; ++link) last = then(pool, std::move(last), [&] { ++count; });
  last.get();
  return count;
}

void play_features(std::mt19937& random) {
  lifeguard::ThreadPool pool(1 + random() % 4);
  const int size = static_cast<int>(1 + random() % 400);
  const auto play = [&] {
    require(count_leaves(pool, 7, 2) == 128, "a recursion of groups lost a task");
    require(count_leaves(pool, 1, size) == size, "a group lost a task");
    require(count_links(pool, size) == size, "a chain lost a link");
    require(parallel_reduce(pool, 0, size, 0, std::plus(), [](int) { return 1; }) == size,
            "a loop lost an item");
  };
  auto inside = pool.submit(play);
  play();
  inside.get();
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2 || argc == 3, "usage: pool_soak TASKS [SEED]");
  const std::uint64_t goal = std::stoull(argv[1]);
  std::mt19937 random(argc == 3 ? std::stoul(argv[2]) : 1);
  std::uint64_t ran = 0;
  std::uint64_t submitted = 0;
  std::uint64_t pools = 0;
  for (; ran < goal; ++pools) {
    Round round(std::size_t{4} << (random() % 13), random);
    ran += round.play(random);
    submitted += round.submitted();
    if (pools % 4 == 0) play_features(random);
  }
  std::printf("%lu pools: %lu tasks ran once, %lu were rejected, none was lost\n", pools, ran,
              submitted - ran);
}
