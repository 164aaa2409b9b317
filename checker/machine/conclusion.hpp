// How an execution ends, and what keeps a search from being a proof.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "checker/base/pages.hpp"
#include "checker/machine/tracer.hpp"

namespace lifeguard::checker {

// Why an execution was refused, where the driver has an answer to it.
enum class Obstacle {
  other,
  limit,        // It is too long or too large.
  store_order,  // The search skips orders of steps that matter here: see memory_models.hpp.
};

// Whether a failure would be put down to hold-ups: see hold_ups.hpp.
enum class Excuse : std::uint8_t { none, in_a_sample, in_a_proof };

class Conclusion {
 public:
  struct State {
    int outcome = 0;  // Indexes the outcomes seen; 0 is none.
    bool may_exit = false;
    Excuse excuse = Excuse::none;
    const char* doubt = nullptr;  // Why a failure may not be real.
  } state;

  // More about the last failure.
  struct Details {
    std::uintptr_t address = 0;
    bool races_with_end_of_life = false;
  } details;

  explicit Conclusion(Tracer& tracer) : tracer_(tracer) {}

  Status status() const { return status_; }
  bool is_running() const { return status_ == Status::running; }
  void reopen() { status_ = Status::running; }

  // Only the first of these counts. Each says whether it was the first.
  bool stop(Status status);
  bool fail(Failure failure, std::string message, int event, int earlier = -1);
  bool fail_here(const Thread& thread, Failure failure, const std::string& message);
  bool refuse(std::string what, Obstacle obstacle = Obstacle::other);

  Ending& ending() { return ending_; }
  const Ending& ending() const { return ending_; }
  const std::string& refusal() const { return refusal_; }
  Obstacle obstacle() const { return obstacle_; }

  void spoil_proof(std::string_view reason);
  // Why no search can be a proof, if any of its processes has found a reason.
  std::string_view incompleteness() const { return incompleteness_->data(); }

  void set_outcome(const char* text);
  std::uint64_t outcome_hash() const { return outcomes_[state.outcome].hash; }
  void arrive_at_exit();
  std::uint64_t exits() const { return exits_; }
  std::map<std::string, std::uint64_t> outcomes() const;
  // `at_root` is the state that executions start from.
  void forget_outcomes(const State& at_root);

 private:
  struct Outcome {
    std::string text;
    std::uint64_t hash = 0;
    std::uint64_t count = 0;
  };
  using Reason = std::array<char, 256>;

  Tracer& tracer_;
  Status status_ = Status::running;
  Ending ending_;
  std::string refusal_;
  Obstacle obstacle_ = Obstacle::other;
  Reason* incompleteness_ = reserve_pages<Reason>(1, Visibility::forked_too);
  std::uint64_t exits_ = 0;
  std::vector<Outcome> outcomes_{1};
  std::unordered_map<std::string, int> outcome_numbers_;
};

}  // namespace lifeguard::checker
