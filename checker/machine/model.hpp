// How much of the model is in force: the features that the program has needed so far, and what the
// present strategy may leave out.
#pragma once

#include <atomic>
#include <optional>

#include "checker/machine/conclusion.hpp"
#include "checker/port/port.hpp"

namespace lifeguard::checker {

class Model {
 public:
  Model(Usage& usage, Conclusion& conclusion) : usage_(usage), conclusion_(conclusion) {}

  Fidelity fidelity = Fidelity::complete;
  Reductions reductions;
  bool skips_orders = false;  // This execution stands for others, whose steps are in other orders.
  Features withheld = 0;      // From the next restart on. Executions stay legal, but some are lost.

  Features features() const { return features_; }
  bool has(Features all) const { return (features_ & all) == all; }
  Features learnt() const { return *learnt_; }

  // Ends the execution as outgrown if it began without them.
  void require(Features needed) {
    needed &= ~withheld;
    if (has(needed) || !port.booted) return;
    if (pinned_) {
      missed_ |= needed & ~features_;
    } else {
      add(needed);
      conclusion_.stop(Status::outgrown);
    }
  }

  // Adds features from the next restart on, in all of this search's processes.
  void add(Features more) {
    const Usage::Correction correction(usage_, (*learnt_ & more) != more);
    *learnt_ |= more;
  }

  // Fixes them for this process instead. Executions stay legal, but no longer cover everything.
  void pin(std::optional<Features> pinned) { pinned_ = pinned; }
  unsigned restarts() const { return restarts_; }
  Features missed() const { return missed_; }

  // The hooks see none that is learnt before the first choice, which must come at the same place in
  // every run.
  void restart() {
    ++restarts_;
    features_ = pinned_.value_or(learnt_->load()) & ~withheld;
    port.features = port.booted ? features_ : features_ & feature::of_start_up;
  }

 private:
  Usage& usage_;
  Conclusion& conclusion_;
  std::atomic<Features>* learnt_ = reserve_pages<std::atomic<Features>>(1, Visibility::forked_too);
  std::optional<Features> pinned_;
  Features features_ = 0;
  Features missed_ = 0;
  unsigned restarts_ = 0;
};

}  // namespace lifeguard::checker
