#include "tools/gate/queue_usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "models/queues/subject.h"
#include "tools/gate/queue_vocabulary.hpp"
#include "tools/gate/tours.hpp"
#include "tools/gate/vocabulary.hpp"
#include "tools/support/errors.hpp"

namespace lifeguard::gate {
namespace {

constexpr int tries_of_a_probe = 8;  // A call may fail now and then, as a weak CAS does.

class QueueProber {
 public:
  QueueProber(const BuiltQueue& queue, const PoolCheck& check) : queue_(queue), check_(check) {
    usage_.executable = executable_at(queue.executable, check);
  }

  QueueUsage run() {
    describe();
    if (check_.queue_calls.empty()) {
      find_capacity_and_codes();
      sort_pushes();
      sort_pops();
      find_range_of_items();
      find_close();
    } else {
      take_as_declared();
    }
    if (holds_just_one()) offer_.sizes.push_back({1, 1, 1});
    const bool is_deque = !offer_.steals.empty();
    const auto threads = [](int given, bool is_one) { return given != 0 ? given : is_one ? 1 : 2; };
    const std::string names = queue_.name + " " + calls_.front().name;
    offer_.producers = is_deque ? 1 : threads(check_.producers, has_one_producer(names));
    offer_.consumers = threads(check_.consumers, has_one_consumer(names));
    offer_.keeps_order = !has_word(queue_.name, "priority prio heap");
    if (!offer_.keeps_order) settings_["any-order"] = "1";
    if (check_.queue_calls.empty() && check_.takes_tours()) {
      vary_sizes();
      vary_calls();
    }
    return usage_;
  }

 private:
  using Op = queues::Op;
  using Step = queues::Step;
  using Steps = queues::Program;

  // What the last call of a program returned.
  struct Return {
    long status = 0;
    int item = 0;
  };

  [[nodiscard]] Programs program_of(Steps steps, const queues::Size& size) const {
    if (size.form != 0) steps.insert(steps.begin(), {Op::form, size.form});
    steps.insert(steps.begin(), {Op::capacity, size.asked});
    return {to_text(steps)};
  }
  [[nodiscard]] Programs program_of(const Steps& steps) const {
    return program_of(steps, offer_.sizes[0]);
  }

  [[nodiscard]] std::optional<Return> last_return(const Steps& steps) const {
    std::istringstream words(
        probe(usage_.executable, program_of(steps), 4 * tries_of_a_probe).outcome);
    Return found;
    return words >> found.status >> found.item ? std::optional(found) : std::nullopt;
  }

  void set_success(int call, long status) {
    calls_[call].success = status;
    settings_[fmt::format("ok{}", static_cast<char>('a' + call))] = std::to_string(status);
  }

  [[nodiscard]] std::vector<int> calls_for(std::string_view role) const {
    std::vector<int> numbers;
    for (int call = 0; call < std::ssize(calls_); ++call) {
      if (calls_[call].role == role) numbers.push_back(call);
    }
    return numbers;
  }

  // -1 if the queue lacks it.
  [[nodiscard]] int declared_call(const std::string& role) const {
    for (const int call : calls_for(plain_role(role))) {
      if (calls_[call].name == check_.queue_calls.at(role)) return call;
    }
    return -1;
  }

  void describe() {
    auto facts = facts_of(usage_.executable);
    if (facts.empty()) {
      const report::Result result = usage_.executable.search({}, {});
      fits_no_queue(fmt::format("the program ends before it reaches {}: {}", queue_.name,
                                result.failure ? result.failure->message : result.reason));
    }
    for (std::size_t i = 0; i < facts["role"].size(); ++i) {
      calls_.push_back({facts["role"][i], facts["name"][i], facts["form"][i], facts["item"][i],
                        facts["tail"][i], facts["status"][i]});
    }
    // Whoever declared the calls wants those, so no wrapper is suggested.
    for (const auto& [role, name] : check_.queue_calls) {
      if (facts.contains("constructor") && declared_call(role) >= 0) continue;
      throw support::CompileError(
          fmt::format("{} must have a public {} that is declared as in the assignment", queue_.name,
                      facts.contains("constructor") ? name + "()" : "constructor"));
    }
    if (!facts.contains("constructor")) {
      fits_no_queue(
          fmt::format("{} cannot be constructed from a capacity, or from nothing.", queue_.name));
    }
    usage_.constructor = facts["constructor"].front();
    if (calls_for("push").empty() || (calls_for("pop").empty() && calls_for("steal").empty())) {
      fits_no_queue(fmt::format("{} has no function that {} a number, a pointer or a string.",
                                queue_.name, calls_for("push").empty() ? "pushes" : "pops"));
    }
  }

  // Trying the calls would take a push that fails to wait for one that is not meant to.
  void take_as_declared() {
    const int capacity = check_.capacity != 0 ? check_.capacity : contract::tight_capacity;
    offer_.chooses_capacity = !check_.queue_calls.contains("push");
    const int room = offer_.chooses_capacity ? capacity : 0;
    offer_.sizes = {{capacity, room, room}};
    if (room != 0 && check_.capacity == 0) offer_.sizes.push_back({2 * room, 2 * room, 2 * room});
    long newest = 0;
    for (const auto& [role, calls] : {std::pair{"push", &offer_.sure_pushes},
                                      {"blocking-push", &offer_.sure_pushes},
                                      {"try-push", &offer_.try_pushes},
                                      {"steal", &offer_.steals},
                                      {"blocking-pop", &offer_.blocking_pops},
                                      {"try-pop", &offer_.try_pops}}) {
      if (!check_.queue_calls.contains(role)) continue;
      const int call = calls->emplace_back(declared_call(role));
      QueueCall& declared = calls_[call];
      set_success(call, declared.status == "flag" ? 1 : LIFEGUARD_SILENT);
      if (declared.status == "code") {
        const Steps steps = declared.role == "push" ? Steps{{Op::try_push, call}}
                                                    : after_pushes(1, {Op::try_pop, call});
        set_success(call, last_return(steps).value_or(Return{}).status);
      }
      declared.takes_newest =
          declared.role == "pop" && (!offer_.steals.empty() || has_word(queue_.name, "stack lifo"));
      newest |= declared.takes_newest ? 1L << call : 0;
    }
    settings_["newest"] = std::to_string(newest);
    if (check_.queue_calls.contains("close")) offer_.close = declared_call("close");
    if (check_.drops_at_shutdown) settings_["drops"] = "1";
  }

  // A queue may insist on more room than two items.
  void find_capacity_and_codes() {
    const std::vector<int> pushes = calls_for("push");
    int& asked = offer_.sizes[0].asked =
        std::max(contract::tight_capacity, queue_.capacity_in_type);
    const bool takes_capacity = !usage_.constructor.empty();
    offer_.chooses_capacity = takes_capacity || queue_.capacity_in_type != 0;
    while (takes_capacity && asked <= largest_capacity && !last_return({{Op::try_push, pushes[0]}}))
      asked *= 2;
    if (asked > largest_capacity) asked = contract::tight_capacity;
    if (takes_capacity) offer_.sizes.push_back({.asked = 2 * asked});
    for (const int call : pushes) {
      set_success(call,
                  last_return({{Op::try_push, call}}).value_or(Return{LIFEGUARD_SILENT}).status);
    }
  }

  struct Filling {
    int room = 0;  // 0 if there is no end to it.
    bool blocks = false;
    bool needs_room = false;  // It asserts that the queue is not full.
    int taken = 0;            // If there is no end.
  };

  [[nodiscard]] Filling fill(int call, const queues::Size& size, Reach reach = {}) const {
    const auto endings_at = [&](int count, Op op) {
      return probe(usage_.executable, program_of(Steps(count, {op, call}), size), 1);
    };
    const auto has_room = [&](int count) { return endings_at(count, Op::retry_push).some_passed; };
    const std::optional too_many = least_that_fails(2, reach, has_room);
    if (!too_many) return {.taken = reach.sure};
    const int room = *too_many - 1;
    Steps steps(room, {Op::retry_push, call});
    steps.push_back({Op::try_push, call});
    const Endings full = probe(usage_.executable, program_of(steps, size), 1);
    return {room, !full.some_passed,
            full.failures.contains("assertion") || full.failures.contains("abort")};
  }

  void sort_pushes() {
    bool has_unbounded = false;
    std::vector<int> needing_room;
    for (const int call : calls_for("push")) {
      for (queues::Size& size : offer_.sizes) {
        const Filling filling = fill(call, size, has_unbounded ? Reach() : queue_.hints.reach);
        usage_.items_taken = std::max(usage_.items_taken, filling.taken);
        if (&size == &offer_.sizes.front()) {
          (filling.needs_room                    ? needing_room
           : filling.room == 0 || filling.blocks ? offer_.sure_pushes
                                                 : offer_.try_pushes)
              .push_back(call);
        }
        has_unbounded = has_unbounded || filling.room == 0;
        size.room = size.room == 0 ? filling.room : std::min(size.room, filling.room);
        size.limit = std::max(size.limit, filling.room);
        if (filling.room == 0) break;
      }
    }
    offer_.push_needs_room = offer_.sure_pushes.empty() && offer_.try_pushes.empty();
    if (offer_.push_needs_room) offer_.sure_pushes = needing_room;
    // A queue may round its capacity up. One item too many, whatever the capacity, is a slip.
    const bool is_off_by_one =
        offer_.chooses_capacity && std::ranges::all_of(offer_.sizes, [](const auto& size) {
          return size.limit == size.asked + 1;
        });
    for (queues::Size& size : offer_.sizes) {
      if (is_off_by_one || (offer_.chooses_capacity && size.limit < size.asked))
        size.limit = size.asked;
      if (has_unbounded) size.room = size.limit = 0;
    }
    if (!has_unbounded) return;
    offer_.sizes.resize(1);
    // Beside a push that grows the queue, one that waits for room has no bound to go by.
    std::erase_if(offer_.sure_pushes,
                  [this](int call) { return fill(call, offer_.sizes[0]).blocks; });
  }

  // Many rings need two slots, so one that is asked for less must first work on one thread.
  [[nodiscard]] bool holds_just_one() const {
    if (usage_.constructor.empty() || offer_.sizes[0].room < 2) return false;
    const Step push = after_pushes(1, {Op::judge}).front();
    const std::vector<int>& pops = !offer_.blocking_pops.empty() ? offer_.blocking_pops
                                   : !offer_.try_pops.empty()    ? offer_.try_pops
                                                                 : offer_.steals;
    if (pops.empty()) return false;
    const Step pop{Op::retry_pop, pops.front()};
    const auto endings = [&](const Steps& steps) {
      return probe(usage_.executable, program_of(steps, {.asked = 1}), 1);
    };
    return endings({push, pop, push, pop}).some_passed &&
           endings({push, push}).blocks("stuck-push");
  }

  [[nodiscard]] Steps after_pushes(int count, Step last) const {
    Steps steps(count, {Op::retry_push, waiting_push(offer_).number});
    steps.push_back(last);
    return steps;
  }

  void sort_pops() {
    const int held = offer_.sizes[0].room == 1 ? 1 : 2;
    const bool may_take_newest =
        has_word(queue_.name, "stack lifo deque free freelist bag") || !calls_for("steal").empty();
    std::vector<int> needs_item;  // Its caller must know that the queue is not empty.
    long newest = 0;
    for (const char* role : {"pop", "steal"}) {
      for (const int call : calls_for(role)) {
        set_success(call, LIFEGUARD_SILENT);
        const Return popped =
            last_return(after_pushes(held, {Op::try_pop, call})).value_or(Return{1});
        set_success(call, popped.status);
        QueueCall& pop = calls_[call];
        pop.takes_newest = popped.item == 2 && pop.role == "pop" &&
                           (may_take_newest || has_word(pop.name, "back bottom stack"));
        newest |= pop.takes_newest ? 1L << call : 0;
        const Endings empty = probe(usage_.executable, program_of({{Op::try_pop, call}}), 1);
        if (pop.role == "steal") {
          offer_.steals.push_back(call);
        } else {
          (empty.some_passed           ? offer_.try_pops
           : empty.blocks("stuck-pop") ? offer_.blocking_pops
                                       : needs_item)
              .push_back(call);
        }
      }
    }
    if (offer_.try_pops.empty() && offer_.blocking_pops.empty()) offer_.try_pops = needs_item;
    // A thief that has a pop of its own would otherwise wait as the owner.
    if (!offer_.steals.empty()) offer_.blocking_pops.clear();
    settings_["newest"] = std::to_string(newest);
  }

  void find_range_of_items() {
    const auto passes = [this](int laps) {
      const std::string program = queues::write_plan(offer_, {.laps = laps}).value_or("");
      return probe(usage_.executable, {program}, 1).none_failed();
    };
    if (!passes(past_a_byte) && passes(queues::values_of_a_byte))
      settings_["values"] = std::to_string(queues::values_of_a_byte);
  }

  // A name such as done() may be a question, or be about one item. A close refuses or wakes.
  [[nodiscard]] bool is_close(int call) const {
    if (has_word(calls_[call].name, "close shutdown")) return true;
    const Step push{Op::try_push, calls_for("push").front()};
    const std::optional<Return> late = last_return({{Op::close, call}, push});
    if (late && late->status != calls_[push.number].success) return true;
    return !offer_.blocking_pops.empty() &&
           last_return({{Op::close, call}, {Op::try_pop, offer_.blocking_pops.front()}});
  }

  void find_close() {
    std::vector<int> closes = calls_for("close");
    std::ranges::stable_partition(
        closes, [this](int call) { return has_word(calls_[call].name, "close"); });
    const auto found = std::ranges::find_if(closes, [this](int call) { return is_close(call); });
    if (found == closes.end()) return;
    const int close = *(offer_.close = *found);
    // These names allow the items to be discarded. Whether they are is for a probe to say.
    const bool may_drop =
        has_word(calls_[close].name, "stop abort cancel terminate invalidate shutdown shut");
    bool drops = check_.drops_at_shutdown;
    for (const auto& pops : {offer_.blocking_pops, offer_.try_pops}) {
      for (const int pop : pops) {
        Steps steps = after_pushes(1, {Op::close, close});
        steps.push_back({Op::try_pop, pop});
        drops = drops || (may_drop && last_return(steps).value_or(Return{0, 1}).item != 1);
      }
    }
    if (drops) settings_["drops"] = "1";
  }

  // One that is not a power of two, and some at which a fraction of the capacity is several items.
  void vary_sizes() {
    const queues::Size& usual = offer_.sizes[0];
    if (queue_.forms.contains(lifeguard_large_items)) {
      vary_size(queue_.c_queue ? "with larger items" : "with std::string items",
                {.asked = usual.asked, .form = lifeguard_large_items});
    }
    if (usual.room == 0 || offer_.push_needs_room) return;
    const auto words = [](int capacity) { return fmt::format("with a capacity of {}", capacity); };
    if (queue_.forms.contains(lifeguard_odd_capacity))
      vary_size(words(odd_capacity), {.asked = odd_capacity, .form = lifeguard_odd_capacity});
    if (usage_.constructor.empty()) return;
    for (const int capacity : {odd_capacity, 10, 64}) {
      if (queue_.hints.most_items != 0 && capacity > queue_.hints.most_items) break;
      if (!queue_.hints.needs_power_of_two || std::has_single_bit(unsigned(capacity)))
        vary_size(words(capacity), {.asked = capacity});
    }
  }

  void vary_size(const std::string& use, queues::Size size) {
    queues::Offer varied = offer_;
    varied.sizes = {size};
    std::string refusals = "usage assertion abort terminate exit-status";
    // A queue that could not be made may say so by a status, and is then used all the same.
    if (queue_.c_queue || size.form != lifeguard_large_items)
      refusals += " crash misuse refused-item stuck-push stuck-pop empty-handed lost-item";
    const std::string one_item = write_plan(varied, {.prefill = 1}).value_or("");
    if (declines(usage_.executable, one_item, {.declining_failures = refusals})) return;
    for (const auto& calls : {offer_.sure_pushes, offer_.try_pushes}) {
      for (const int call : offer_.sizes[0].room == 0 ? std::vector<int>() : calls) {
        const int room =
            fill(call, size, {.sure = std::max(usual_backlog, offer_.sizes[0].limit + 1)}).room;
        size.room = size.room == 0 ? room : std::min(size.room, room);
        size.limit = std::max(size.limit, room);
      }
    }
    varied.sizes = {size};
    usage_.variations.push_back({.use = use, .offer = varied});
  }

  void vary_calls() {
    for (int call = 0; call < std::ssize(calls_); ++call) {
      const std::string& role = calls_[call].role;
      queues::Offer varied = offer_;
      varied.sizes.resize(1);
      if (role == "other-push" ? stands_in_for_push(call, varied)
                               : role == "other-pop" && stands_in_for_pop(call, varied)) {
        const std::string& name = calls_[call].name;
        usage_.variations.push_back({"with " + name + "()", name, varied});
      }
      // Which end a stack's batch begins at is its own choice.
      if (!role.ends_with("-many") || settings_["newest"] == "0")
        usage_.other_calls.push_back({role, calls_[call].name, call});
    }
  }

  bool stands_in_for_push(int call, queues::Offer& varied) {
    const std::optional<Return> pushed = last_return({{Op::try_push, call}});
    if (!pushed || offer_.push_needs_room) return false;
    set_success(call, pushed->status);
    const queues::Size& size = offer_.sizes[0];
    const Filling filling = fill(call, size, {.sure = std::max(usual_backlog, size.limit + 1)});
    if (filling.needs_room || filling.room != size.room) return false;
    const bool is_sure = filling.room == 0 || filling.blocks;
    varied.sure_pushes = varied.try_pushes = {};
    (is_sure ? varied.sure_pushes : varied.try_pushes) = {call};
    return true;
  }

  // It has a timeout, and so only tries.
  bool stands_in_for_pop(int call, queues::Offer& varied) {
    const std::optional<Return> popped = last_return(after_pushes(1, {Op::try_pop, call}));
    if (!popped || popped->item != 1 || settings_["newest"] != "0") return false;
    set_success(call, popped->status);
    varied.blocking_pops.clear();
    varied.try_pops = {call};
    return probe(usage_.executable, program_of({{Op::try_pop, call}}), 1).some_passed;
  }

  const BuiltQueue& queue_;
  const PoolCheck& check_;
  QueueUsage usage_;
  Settings& settings_ = usage_.executable.settings;
  queues::Offer& offer_ = usage_.offer;
  std::vector<QueueCall>& calls_ = usage_.calls;
};

}  // namespace

QueueUsage find_queue_usage(const BuiltQueue& queue, const PoolCheck& check) {
  return QueueProber(queue, check).run();
}

}  // namespace lifeguard::gate
