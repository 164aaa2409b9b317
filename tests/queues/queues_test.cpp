#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <chrono>
#include <deque>
#include <lifeguard/blocking_queue.hpp>
#include <lifeguard/mpmc_ring.hpp>
#include <lifeguard/stealing_deque.hpp>
#include <memory>
#include <stdexcept>
#include <thread>

namespace lifeguard {
namespace {

// Move-only. Its move throws on demand, and its token shows how many items are alive.
struct Item {
  static inline bool moves_throw = false;

  Item(int value, std::shared_ptr<int> token) : value(value), token(std::move(token)) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Item(Item&& other) : value(other.value) {
    if (moves_throw) throw std::runtime_error("move");
    token = std::move(other.token);
  }

  int value;
  std::shared_ptr<int> token;
};

enum class Kind { blocking, ring, deque };

// What a queue should hold. In a ring, a failed push uses up its slot until a pop passes it.
struct Model {
  static constexpr int hole = -1;

  Kind kind = Kind::blocking;
  std::size_t capacity = 1;
  std::deque<int> slots;
  int next_value = 0;

  [[nodiscard]] bool full() const { return slots.size() == capacity; }
  [[nodiscard]] long items() const { return std::ssize(slots) - std::ranges::count(slots, hole); }

  void push(bool throws) {
    if (full()) return;
    if (!throws) slots.push_back(next_value++);
    if (throws && kind == Kind::ring) slots.push_back(hole);
  }

  std::optional<int> take(bool newest, bool throws) {
    while (!slots.empty() && slots.front() == hole) slots.pop_front();
    if (slots.empty()) return std::nullopt;
    const int value = newest ? slots.back() : slots.front();
    if (throws && kind == Kind::blocking) return value;
    slots.erase(newest ? slots.end() - 1 : slots.begin());
    return value;
  }
};

// One vocabulary for the three queues.
struct Subject {
  std::shared_ptr<int> token = std::make_shared<int>();
  std::function<bool(Item&&)> push;
  std::function<std::optional<Item>(bool newest)> take;

  // True if the action threw.
  static bool attempt(bool moves_throw, const std::function<void()>& action) {
    bool threw = false;
    Item::moves_throw = moves_throw;
    try {
      action();
    } catch (const std::runtime_error&) {
      threw = true;
    }
    Item::moves_throw = false;
    return threw;
  }
};

struct Push : rc::state::Command<Model, Subject> {
  bool throws = *rc::gen::element(false, false, false, true);

  void apply(Model& model) const override { model.push(throws); }

  void run(const Model& model, Subject& subject) const override {
    Item item(model.next_value, subject.token);
    bool pushed = false;
    const bool threw = Subject::attempt(throws, [&] { pushed = subject.push(std::move(item)); });
    RC_ASSERT(threw == (throws && !model.full()));
    RC_ASSERT(pushed == (!throws && !model.full()));
    RC_ASSERT(pushed == (item.token == nullptr));
  }

  void show(std::ostream& out) const override { out << (throws ? "throwing push" : "push"); }
};

struct Take : rc::state::Command<Model, Subject> {
  explicit Take(const Model& model)
      : newest(model.kind == Kind::deque && *rc::gen::element(false, true)) {}

  bool newest;
  bool throws = *rc::gen::element(false, false, false, true);

  void apply(Model& model) const override { model.take(newest, throws); }

  void run(const Model& model, Subject& subject) const override {
    Model after = model;
    const std::optional<int> expected = after.take(newest, throws);
    std::optional<int> taken;
    const bool threw = Subject::attempt(throws, [&] {
      if (const auto item = subject.take(newest)) taken = item->value;
    });
    RC_ASSERT(threw == (throws && expected));
    RC_ASSERT(threw || taken == expected);
    RC_ASSERT(subject.token.use_count() - 1 == after.items());
  }

  void show(std::ostream& out) const override {
    out << (throws ? "throwing " : "") << (newest ? "take newest" : "take oldest");
  }
};

template <typename Queue>
bool behaves_like_model(Kind kind) {
  return rc::check([kind] {
    const Model model{kind, *rc::gen::inRange<std::size_t>(1, 6), {}, 0};
    Subject subject;
    {
      Queue queue(model.capacity);
      subject.push = [&](Item&& item) { return queue.try_push(std::move(item)); };
      subject.take = [&]([[maybe_unused]] bool newest) {
        if constexpr (requires { queue.try_steal(); }) {
          if (!newest) return queue.try_steal();
        }
        return queue.try_pop();
      };
      rc::state::check(model, subject, rc::state::gen::execOneOfWithArgs<Push, Take>());
    }
    RC_ASSERT(subject.token.use_count() == 1);
  });
}

TEST(QueueModels, BlockingQueue) {
  EXPECT_TRUE(behaves_like_model<BlockingQueue<Item>>(Kind::blocking));
}
TEST(QueueModels, MpmcRing) { EXPECT_TRUE(behaves_like_model<MpmcRing<Item>>(Kind::ring)); }
TEST(QueueModels, StealingDeque) {
  EXPECT_TRUE(behaves_like_model<StealingDeque<Item>>(Kind::deque));
}

TEST(Queues, NeedRoomForOneItem) {
  EXPECT_THROW(BlockingQueue<int>(0), std::invalid_argument);
  EXPECT_THROW(MpmcRing<int>(0), std::invalid_argument);
  EXPECT_THROW(StealingDeque<int>(0), std::invalid_argument);
}

TEST(BlockingQueue, TimesOutAndKeepsItsItemsWhenClosed) {
  constexpr std::chrono::milliseconds moment{1};
  BlockingQueue<int> queue(1);
  EXPECT_FALSE(queue.pop_for(moment));
  EXPECT_TRUE(queue.push_for(1, moment));
  EXPECT_FALSE(queue.push_for(2, moment));
  queue.close();
  EXPECT_FALSE(queue.push(3));
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_FALSE(queue.pop());
}

TEST(BlockingQueue, TheLongestTimeoutWaits) {
  BlockingQueue<int> queue(1);
  const std::jthread producer([&] {
    for (int item = 0; item < 100; ++item) {
      EXPECT_TRUE(queue.push_for(item, std::chrono::hours::max()));
    }
  });
  for (int item = 0; item < 100; ++item) {
    EXPECT_EQ(queue.pop_for(std::chrono::nanoseconds::max()), item);
  }
}

}  // namespace
}  // namespace lifeguard
