// The C workloads again in stock Relacy's own types, searched by its full scheduler.
// The argument is a row's name. Thread 0 stands for main, and after() for its joins.
#include <array>
#include <iostream>
#include <string_view>

// Last, because it makes macros of new, delete, assert and the memory orders.
#include <relacy/relacy.hpp>

namespace {

constexpr int nothing = -1;

template <int Items>
struct Deliveries {
  std::array<int, Items> counts{};

  void expect_one_each() const {
    for (const int count : counts) RL_ASSERT(count == 1);
  }
};

// Relacy's own postfix increment stores the old value back.
int advance(rl::var<int>& index) {
  const int old = index($);
  index($) = old + 1;
  return old;
}

template <int Items>
struct LockedQueue {
  rl::mutex mutex;
  std::array<rl::var<int>, Items> items;
  rl::var<int> added{0};
  rl::var<int> taken{0};

  void add(int item) {
    mutex.lock($);
    items[advance(added)]($) = item;
    mutex.unlock($);
  }

  bool empty() { return taken($) == added($); }

  int take_and_unlock() {
    const int item = empty() ? nothing : items[advance(taken)]($).load();
    mutex.unlock($);
    return item;
  }
};

template <int Workers, int Tasks>
struct CondvarPool : rl::test_suite<CondvarPool<Workers, Tasks>, Workers + 1> {
  LockedQueue<Tasks> queue;
  rl::condition_variable not_empty;
  rl::var<bool> closed{false};
  Deliveries<Tasks> runs;

  int take() {
    queue.mutex.lock($);
    while (queue.empty() && !closed($)) not_empty.wait(queue.mutex, $);
    return queue.take_and_unlock();
  }

  void thread(unsigned index) {
    if (index != 0) {
      for (int task = take(); task != nothing; task = take()) ++runs.counts[task];
      return;
    }
    for (int task = 0; task < Tasks; ++task) {
      queue.add(task);
      not_empty.notify_one($);
    }
    queue.mutex.lock($);
    closed($) = true;
    queue.mutex.unlock($);
    not_empty.notify_all($);
  }

  void after() { runs.expect_one_each(); }
};

template <int Consumers, int Items>
struct MutexQueue : rl::test_suite<MutexQueue<Consumers, Items>, Consumers + 1> {
  LockedQueue<Items> queue;
  Deliveries<Items> deliveries;

  int try_take() {
    queue.mutex.lock($);
    return queue.take_and_unlock();
  }

  void drain() {
    for (int item = try_take(); item != nothing; item = try_take()) ++deliveries.counts[item];
  }

  void thread(unsigned index) {
    if (index != 0) return drain();
    for (int item = 0; item < Items; ++item) queue.add(item);
  }

  void after() {
    drain();
    deliveries.expect_one_each();
  }
};

template <int Ops>
struct Ring : rl::test_suite<Ring<Ops>, 4> {
  static constexpr int capacity = 2 * Ops;
  std::array<rl::atomic<int>, capacity> stamps;
  std::array<rl::var<int>, capacity> items;
  rl::atomic<int> tail{0};
  rl::atomic<int> head{0};
  Deliveries<capacity> deliveries;

  void before() {
    for (int i = 0; i < capacity; ++i) stamps[i].store(i, rl::mo_relaxed, $);
  }

  int reserve(rl::atomic<int>& end, int ahead) {
    int position = end.load(rl::mo_relaxed, $);
    for (;;) {
      const int stamp = stamps[position % capacity].load(rl::mo_acquire, $);
      if (stamp < position + ahead) return nothing;
      if (stamp > position + ahead) {
        position = end.load(rl::mo_relaxed, $);
      } else if (end.compare_exchange_strong(position, position + 1, rl::mo_relaxed, $)) {
        return position;
      }
    }
  }

  void add(int item) {
    const int position = reserve(tail, 0);
    RL_ASSERT(position != nothing);
    items[position % capacity]($) = item;
    stamps[position % capacity].store(position + 1, rl::mo_release, $);
  }

  bool try_deliver() {
    const int position = reserve(head, 1);
    if (position == nothing) return false;
    const int item = items[position % capacity]($);
    stamps[position % capacity].store(position + capacity, rl::mo_release, $);
    ++deliveries.counts[item];
    return true;
  }

  void thread(unsigned index) {
    for (int i = 0; i < Ops; ++i) {
      if (index < 2) {
        add(static_cast<int>(index) * Ops + i);
      } else {
        try_deliver();
      }
    }
  }

  void after() {
    while (try_deliver()) {
    }
    deliveries.expect_one_each();
  }
};

template <class Test>
int search_fully() {
  std::ostream nowhere(nullptr);
  rl::test_params parameters;
  parameters.search_type = rl::sched_full;
  parameters.progress_stream = &nowhere;
  return rl::simulate<Test>(parameters) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view row = argc == 2 ? argv[1] : "";
  if (row == "condvar_pool 2x1") return search_fully<CondvarPool<2, 1>>();
  if (row == "condvar_pool 3x3") return search_fully<CondvarPool<3, 3>>();
  if (row == "mutex_queue 3x4") return search_fully<MutexQueue<3, 4>>();
  if (row == "ring 2") return search_fully<Ring<2>>();
  std::cerr << "no such row\n";
  return 2;
}
