// Runs a client program on a queue, and records its history.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "models/contract/arguments.hpp"
#include "models/queues/linearization.hpp"
#include "models/queues/subject.h"

namespace lifeguard::queues {

// What the probes in tools/gate/queue_usage.cpp found out.
struct Settings {
  explicit Settings(const contract::Arguments& arguments)
      : newest(arguments.number("newest")),
        values(static_cast<int>(arguments.number("values", most_values))),
        drops(arguments.number("drops") != 0),
        keeps_no_order(arguments.number("any-order") != 0) {
    for (int call = 0; call < lifeguard_most_queue_calls; ++call) {
      const std::array key{'o', 'k', static_cast<char>('a' + call)};
      success[call] = arguments.number({key.data(), key.size()}, LIFEGUARD_SILENT);
    }
  }

  std::array<long, lifeguard_most_queue_calls> success{};  // The status of each call: oka=1, okb=0.
  long newest;  // A bit for each call that takes the newest.
  int values;   // Past this many, the items' numbers start again at 1.
  bool drops;   // Closing may discard the items.
  bool keeps_no_order;
};

class Client {
 public:
  Client(const lifeguard_queue& subject, const Settings& settings, Program program)
      : subject_(subject), settings_(settings), program_(std::move(program)), actors_(1) {
    actors_.front().script = program_.data();
    for (const Step& step : program_) {
      if (step.op == Op::thread) actors_.push_back({&step + 1, items_ + 1, std::ssize(actors_)});
      if (is_push(step.op)) ++items_;
      if (step.op == Op::push_many) items_ += items_in_batch;
    }
    history_.resize(actors_.size());
    item_payloads_.resize(items_ + 1);
    receipts_.resize(std::min(items_, settings.values) + 1);
  }

  void run() {
    const oracle::FailureExplainer explainer([this](const char* kind) { explain(kind); });
    queue_ = subject_.create(number_of(program_, Op::capacity));
    run_script(actors_.front());
    if (has_step(program_, Op::judge)) return;
    // A probe's outcome is what its last call returned.
    oracle::Sentence text;
    std::snprintf(text.data(), text.size(), "%ld %d", last_status_, last_item_);
    oracle::outcome(text.data());
  }

 private:
  struct Actor {
    const Step* script = nullptr;
    int next_item = 1;
    long number = 0;
    Progress known{};
    Step doing{Op::judge};
    int found_closed = 0;  // A pop that blocks has come back with nothing.
    int has_closed = 0;
    Client* client = nullptr;
    pthread_t handle{};
  };

  static constexpr int patience = 3;  // A call may fail now and then, as a weak CAS does.
  static constexpr int most_failures_alone = 20;
  static constexpr int progress_bits = 7;

  void run_script(Actor& actor) {
    const Step* const end = program_.data() + program_.size();
    for (const Step* step = actor.script; step != end && step->op != Op::thread; ++step) {
      actor.doing = *step;
      take_step(actor, *step);
    }
    actor.doing = {Op::judge};
  }

  void take_step(Actor& actor, Step step) {
    if (is_push(step.op) || is_pop(step.op)) return transfer(actor, step);
    switch (step.op) {
      case Op::close:
        ask(subject_.calls[step.number]);
        actor.has_closed = 1;
        return;
      case Op::empty:
      case Op::take_rest:
        return empty(actor, step);
      case Op::push_many:
        return push_many(actor, subject_.calls[step.number]);
      case Op::pop_many:
        return pop_many(actor, subject_.calls[step.number]);
      case Op::clear:
        return clear(actor, subject_.calls[step.number]);
      case Op::ask:
        return void(ask(subject_.calls[step.number]));
      case Op::measure:
        return measure(subject_.calls[step.number]);
      case Op::fork:
        return fork();
      case Op::join:
        return join();
      case Op::destroy:
        return subject_.destroy(queue_);
      case Op::judge:
        return judge();
      default:
        return;
    }
  }

  void transfer(Actor& actor, Step step) {
    const bool pushes = is_push(step.op);
    const int item = pushes ? actor.next_item++ : 0;
    if (pushes) item_payloads_[item] = item;
    const bool retries = step.op == Op::retry_push || step.op == Op::retry_pop;
    for (int failures = 0; !attempt(actor, step.number, item, !retries);) {
      if (step.op == Op::pop) actor.found_closed = 1;
      if ((step.op == Op::push || step.op == Op::pop) && !closes_) {
        oracle::fail(pushes ? "refused-item" : "empty-handed",
                     "%s() gave up, though the queue was open%s", subject_.calls[step.number].name,
                     pushes && limit_ == 0 ? "" : ": it should have waited");
      }
      if (!retries) return;
      // A queue that counts its failures never repeats a state, so the checker sees no livelock.
      if (!overlaps_ && ++failures == most_failures_alone) explain("livelock");
      sched_yield();
    }
    if (pushes && (rules_ & rule::refusal) != 0) {
      oracle::fail("late-push", "a push after close was not visibly refused");
    }
  }

  // Pushes the item, or pops if it is 0.
  bool attempt(Actor& actor, int call, int item, bool records_failure) {
    const lifeguard_queue_call& function = subject_.calls[call];
    std::vector<Event>& events = history_[actor.number];
    const bool pushes = item != 0;
    const bool is_clocked = (rules_ & (rule::linearizable | rule::total_order)) != 0 && overlaps_;
    Event event{static_cast<int>(actor.number), static_cast<int>(events.size()), pushes ? 1 : 0};
    event.after = is_clocked ? read_clock(actor) : actor.known;
    pushes ? oracle::note("%s item %d", function.name, item) : oracle::note("%s", function.name);
    if (!pushes) count_held(-1);

    int value = pushes ? (item - 1) % settings_.values + 1 : 0;
    const long status = function.call(queue_, &value);
    if (actor.number == 0 && !judges_)
      std::tie(last_status_, last_item_) = std::pair(status, value);
    const bool succeeded =
        status == settings_.success[call] && (pushes || status != LIFEGUARD_SILENT || value > 0);
    if (succeeded == pushes) count_held(1);
    if (!succeeded) oracle::note(pushes ? "it is refused" : "it gets nothing");
    if (!succeeded && !records_failure) return false;
    if (succeeded && !pushes) item = receive(value);
    if (!succeeded && pushes && reuses_values()) item_payloads_[item] = 0;

    event.succeeded = succeeded ? 1 : 0;
    event.takes_newest = static_cast<int>(settings_.newest >> call & 1);
    event.item = succeeded ? item : 0;
    events.push_back(event);
    ++actor.known[actor.number];
    if (is_clocked) clock_.fetch_add(std::uint64_t{1} << progress_bits * actor.number);
    return succeeded;
  }

  long ask(const lifeguard_queue_call& function) {
    oracle::note("call %s()", function.name);
    return function.call(queue_, nullptr);
  }

  void measure(const lifeguard_queue_call& function) {
    const long answer = ask(function);
    const int held = items_held();
    if (std::string_view(function.role) == "size" ? answer == held : (answer != 0) == (held == 0))
      return;
    oracle::fail("wrong-size", "%s() returned %ld with %d item%s in the queue", function.name,
                 answer, held, held == 1 ? "" : "s");
  }

  // For one of the items that a call has moved.
  void record(Actor& actor, bool pushes, int item) {
    std::vector<Event>& events = history_[actor.number];
    events.push_back({static_cast<int>(actor.number), static_cast<int>(events.size()),
                      pushes ? 1 : 0, 1, 0, item, actor.known});
    ++actor.known[actor.number];
  }

  void push_many(Actor& actor, const lifeguard_queue_call& function) {
    const int end = actor.next_item + items_in_batch;
    for (int item = actor.next_item; item < end; ++item) item_payloads_[item] = item;
    for (; actor.next_item < end; sched_yield()) {
      std::array<int, 1 + items_in_batch> numbers{end - actor.next_item};
      std::iota(numbers.begin() + 1, numbers.end(), actor.next_item);
      oracle::note("%s items %d to %d", function.name, actor.next_item, end - 1);
      function.call(queue_, numbers.data());
      // Perhaps its result counts something else, such as the items that are left.
      if (numbers[0] == 0 && actors_.size() == 1)
        oracle::fail("refused-item", "%s() took nothing, although there was room", function.name);
      for (; numbers[0] > 0 && actor.next_item < end; --numbers[0])
        record(actor, true, actor.next_item++);
    }
  }

  void pop_many(Actor& actor, const lifeguard_queue_call& function) {
    for (int wanted = items_in_batch; wanted > 0; sched_yield()) {
      std::vector<int> numbers(1 + lifeguard_longest_batch);
      numbers[0] = wanted;
      oracle::note("%s", function.name);
      function.call(queue_, numbers.data());
      for (int i = 1; i <= numbers[0]; ++i, --wanted) record(actor, false, receive(numbers[i]));
      if (has_step(program_, Op::close)) return;
    }
  }

  // What this thread has pushed is gone.
  void clear(Actor& actor, const lifeguard_queue_call& function) {
    ask(function);
    for (int item = 1; item < actor.next_item; ++item) {
      if (receipts_[item].read() == 0) record(actor, false, item), receipts_[item].add(1);
    }
  }

  [[nodiscard]] bool reuses_values() const { return items_ > settings_.values; }

  // Answers the oldest item with this value that was accepted and has not come out. The payload is
  // plain on purpose: unless the queue publishes it, this is a race.
  int receive(int value) {
    const int values = settings_.values;
    if (value < 1 || value > std::min(items_, values) || (!reuses_values() && !is_pushed(value))) {
      oracle::note("it gets item %d", value);
      oracle::fail("invented-item", "%d came out of the queue, and was never pushed", value);
    }
    int item = 0;
    do {
      item = value + values * (receipts_[value].add(1) - 1);
    } while (item <= items_ && !is_pushed(item));
    const int named = item <= items_ ? item : item - values;
    oracle::note("it gets item %d", named);
    if (item > items_) oracle::fail("duplicate-item", "item %d came out twice", named);
    return item;
  }

  [[nodiscard]] bool is_pushed(int item) const { return item_payloads_[item] == item; }

  // Counts the pushes that have returned, less the pops that have begun and not failed.
  void count_held(int change) {
    if (limit_ == 0 || items_ <= limit_) return;
    const int held = held_.add(change);
    if (held > limit_) oracle::fail("overflow", "a queue for %d held %d items", limit_, held);
  }

  Progress read_clock(const Actor& actor) {
    Progress progress = progress_at_fork_;
    const std::uint64_t time = clock_.load();
    for (int thread = 0; thread < std::ssize(actors_); ++thread) {
      progress[thread] += static_cast<int>(time >> progress_bits * thread) % (1 << progress_bits);
    }
    progress[actor.number] = actor.known[actor.number];
    return progress;
  }

  [[nodiscard]] int items_held() const {
    int held = 0;
    for (const auto& events : history_) {
      for (const Event& event : events) held += event.succeeded * (event.is_push != 0 ? 1 : -1);
    }
    return held;
  }

  void empty(Actor& actor, Step step) {
    const int expected = items_held();
    int taken = 0;
    if (step.op == Op::take_rest) {
      while (taken < expected && attempt(actor, step.number, 0, false)) ++taken;
    } else {
      for (int failures = 0; failures < patience;) {
        ++(attempt(actor, step.number, 0, false) ? taken : failures);
      }
    }
    for (const Actor& each : actors_) {
      if (each.found_closed == 0 || taken == 0 || settings_.drops) continue;
      oracle::fail("lost-item", "a pop gave up on the closed queue, and left item %d behind",
                   history_.front().back().item);
    }
  }

  void fork() {
    progress_at_fork_ = actors_.front().known;
    overlaps_ = actors_.size() > 1;
    for (std::size_t index = 1; index < actors_.size(); ++index) {
      Actor& actor = actors_[index];
      actor.known = progress_at_fork_;
      actor.client = this;
      pthread_create(&actor.handle, nullptr, run_thread, &actor);
    }
  }

  static void* run_thread(void* given) {
    Actor& actor = *static_cast<Actor*>(given);
    const Op first = actor.script->op;
    oracle::name_thread(is_push(first) ? "producer" : is_pop(first) ? "consumer" : "closer");
    actor.client->run_script(actor);
    return nullptr;
  }

  void join() {
    for (std::size_t index = 1; index < actors_.size(); ++index) {
      pthread_join(actors_[index].handle, nullptr);
      actors_.front().known[index] = actors_[index].known[index];
    }
    overlaps_ = false;
  }

  using Strictness = Linearization::Strictness;

  void expect_linearizable(Strictness strictness, const char* kind, const char* sentence) const {
    if (Linearization(history_, strictness, number_of(program_, Op::room)).exists()) return;
    oracle::fail(kind, "%s", sentence);
  }

  void judge() {
    const ItemCheck check(history_, items_);
    check.expect_exactly_once(closes_ && settings_.drops);
    // receive() has taken equal values to come out oldest first.
    const bool knows_order =
        !settings_.keeps_no_order && !(reuses_values() && settings_.newest != 0);
    if (knows_order) check.expect_order();
    const bool is_sequential = actors_.size() == 1 && !closes_ && knows_order && !reuses_values();
    if (is_sequential || (rules_ & (rule::total_order | rule::linearizable)) != 0) {
      expect_linearizable(Strictness::none, is_sequential ? "wrong-order" : "no-total-order",
                          "the items came out in an order that no one queue could have held");
    }
    if ((rules_ & rule::linearizable) != 0) {
      expect_linearizable(Strictness::alone, "spurious-failure",
                          "a call failed for no reason, with no other in progress");
      expect_linearizable(Strictness::pops, "false-empty",
                          "a pop got nothing, though the queue was never empty meanwhile");
      expect_linearizable(Strictness::all, "false-full",
                          "a push failed, though the queue had room all the while");
    }
    subject_.destroy(queue_);
  }

  // It runs when every thread has stopped.
  void explain(const char* kind) const {
    if (std::string_view(kind) == "terminate") return;
    const int held = items_held();
    const Actor* waiter = nullptr;
    for (const Actor& actor : actors_) {
      const Op op = actor.doing.op;
      if (op == Op::close) oracle::fail("stuck-close", "closing the queue never returned");
      if (is_other_call(op))
        oracle::fail("stuck-call", "%s() never finished", subject_.calls[actor.doing.number].name);
      const bool pops = is_pop(op) || op == Op::empty || op == Op::take_rest;
      if (!pops && !is_push(op)) continue;
      if (waiter == nullptr || pops == (held > 0)) waiter = &actor;
    }
    if (waiter == nullptr) return;
    const char* name = subject_.calls[waiter->doing.number].name;
    const bool pushes = is_push(waiter->doing.op);
    if (std::ranges::any_of(actors_, &Actor::has_closed)) {
      oracle::fail("stuck-close", "%s() went on waiting after the queue was closed", name);
    }
    oracle::fail(pushes ? "stuck-push" : "stuck-pop",
                 "%s() never %s, though the calls so far leave %d item%s in the queue", name,
                 pushes ? "finished" : "got an item", held, held == 1 ? "" : "s");
  }

  const lifeguard_queue& subject_;
  const Settings& settings_;
  const Program program_;
  const int rules_ = number_of(program_, Op::rules);
  const int limit_ = number_of(program_, Op::limit);
  const bool closes_ = has_step(program_, Op::close);
  const bool judges_ = has_step(program_, Op::judge);
  int items_ = 0;
  std::vector<Actor> actors_;  // Main comes first.
  History history_;
  std::vector<int> item_payloads_;
  std::vector<oracle::Tally> receipts_;
  void* queue_ = nullptr;
  oracle::Tally held_;
  std::atomic<std::uint64_t> clock_ = 0;  // The calls that each thread has finished since the fork.
  Progress progress_at_fork_{};
  bool overlaps_ = false;
  long last_status_ = 0;
  int last_item_ = 0;
};

}  // namespace lifeguard::queues
