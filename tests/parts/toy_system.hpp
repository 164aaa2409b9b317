// A System with no machine behind it: each thread is a list of reads and writes of a few variables.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "checker/search/system.hpp"

namespace lifeguard::checker {

class ToySystem final : public System {
 public:
  // `write` stores one more than the thread last read. `await` blocks while the variable is 0, and
  // `spin` goes round for as long.
  enum class Verb { read, write, await, spin };
  struct Instruction {
    Verb verb;
    int variable;
  };
  using Program = std::vector<std::vector<Instruction>>;
  using Values = std::array<int, 3>;

  explicit ToySystem(Program program) : program_(std::move(program)) {
    restart(Fidelity::complete);
  }

  std::function<bool(const Values&)> is_wrong = [](const Values&) { return false; };
  std::set<Values> endings;

  Status status() const override { return state_.status; }
  const Failure& failure() const override { return failure_; }
  const std::string& refusal() const override { return refusal_; }
  bool may_exit() const override {
    return std::ranges::all_of(state_.threads,
                               [](const Thread& thread) { return thread.has_ended; });
  }
  bool has_weak_memory() const override { return false; }
  int spurious_left() const override { return 0; }
  int threads() const override { return static_cast<int>(program_.size()); }
  int first_distant_deadline() const override { return -1; }
  bool would_waste_time(int /*thread*/) const override { return false; }
  bool is_due_by_waste(int /*thread*/) const override { return false; }
  const Operation& operation(int thread) const override { return state_.threads[thread].next; }
  Detour detour() const override { return Detour::none; }
  Detour drop_detours(int /*thread*/, std::vector<Option>& /*options*/) override {
    return Detour::none;
  }
  const Schedule& schedule() const override { return state_.schedule; }
  std::size_t snapshot_bytes() const override { return sizeof state_; }
  bool is_twin(int /*thread*/) const override { return false; }
  std::uint64_t generation() const override { return 1; }

  Readiness readiness(int thread) const override {
    if (state_.threads[thread].has_ended) return Readiness::blocked;
    const auto [verb, variable] = next_of(thread);
    return verb == Verb::await && state_.values[variable] == 0 ? Readiness::blocked
                                                               : Readiness::ready;
  }

  void movable(std::vector<int>& ready, std::vector<int>& waiting) const override {
    ready.clear();
    waiting.clear();
    for (int thread = 0; thread < threads(); ++thread) {
      if (readiness(thread) == Readiness::ready) ready.push_back(thread);
    }
  }

  void options(int thread, Postponement since, std::vector<Option>& options) override {
    options.clear();
    if (readiness(thread) == Readiness::ready && !is_asleep(thread, since)) options.push_back(0);
  }

  Effects step(Move move) override {
    Thread& thread = state_.threads[move.thread];
    const auto [verb, variable] = next_of(move.thread);
    const Effects effects{thread.next.touches, {}};
    state_.schedule.push_back(move);
    int& value = state_.values[variable];
    if (verb == Verb::write) value = thread.last_read + 1;
    if (verb == Verb::read) thread.last_read = value;
    (verb == Verb::write ? state_.written_at : state_.read_at)[variable] = state_.schedule.size();
    if (verb != Verb::spin || value != 0) ++thread.position;
    describe(move.thread);
    if (may_exit()) {
      endings.insert(state_.values);
      if (is_wrong(state_.values)) fail(FailureKind::assertion);
    }
    return effects;
  }

  void play(Chooser& chooser) override {
    while (status() == Status::running) {
      const Move move = chooser.choose();
      if (move.thread < 0) return;
      step(move);
    }
  }

  void conclude() override {
    if (status() != Status::running || may_exit()) return;
    std::vector<int> ready;
    std::vector<int> waiting;
    movable(ready, waiting);
    fail(ready.empty() ? FailureKind::deadlock : FailureKind::livelock);
  }

  void restart(Fidelity /*fidelity*/) override {
    state_ = {.threads = std::vector<Thread>(program_.size())};
    for (int thread = 0; thread < threads(); ++thread) describe(thread);
  }
  void save(std::size_t slot) override {
    snapshots_.resize(slot);
    snapshots_.push_back(state_);
  }
  void restore(std::size_t slot) override { state_ = snapshots_.at(slot); }

  Digest fingerprint(Detail /*detail*/, std::span<const Postponement> postponed) override {
    Digest digest = digest_of(state_.values[0], state_.values[1], state_.values[2]);
    for (int id = 0; id < threads(); ++id) {
      const Thread& thread = state_.threads[id];
      const bool sleeps =
          id < std::ssize(postponed) && !thread.has_ended && is_asleep(id, postponed[id]);
      digest += digest_of(id, thread.position, thread.last_read, sleeps);
    }
    return digest;
  }

 private:
  struct Thread {
    std::size_t position = 0;
    int last_read = 0;
    bool has_ended = false;
    Operation next;
  };
  struct State {
    std::vector<Thread> threads;
    Values values{};
    std::array<std::size_t, 3> read_at{};
    std::array<std::size_t, 3> written_at{};
    Schedule schedule{};
    Status status = Status::running;
  };

  Instruction next_of(int thread) const {
    return program_[thread][state_.threads[thread].position];
  }

  bool is_asleep(int thread, Postponement since) const {
    const auto [verb, variable] = next_of(thread);
    return since != not_postponed && state_.written_at[variable] <= since &&
           (verb != Verb::write || state_.read_at[variable] <= since);
  }

  void describe(int id) {
    Thread& thread = state_.threads[id];
    thread.has_ended = thread.position == program_[id].size();
    thread.next = {};
    if (thread.has_ended) return;
    const auto [verb, variable] = next_of(id);
    const std::uint64_t bit = std::uint64_t{1} << variable;
    const bool writes = verb == Verb::write;
    thread.next = {.object = bit,
                   .site = 1 + 16 * id + thread.position,
                   .touches = {writes ? 0 : bit, writes ? bit : 0},
                   .waits_for = {{writes ? bit : 0, bit}, {}},
                   .read_only = !writes,
                   .polls = verb == Verb::spin};
  }

  void fail(FailureKind kind) {
    state_.status = Status::failed;
    failure_ = {kind};
  }

  Program program_;
  State state_;
  std::vector<State> snapshots_;
  Failure failure_;
  std::string refusal_;
};

}  // namespace lifeguard::checker
