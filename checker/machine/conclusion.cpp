#include "checker/machine/conclusion.hpp"

#include <span>
#include <utility>

namespace lifeguard::checker {

bool Conclusion::stop(Status status) {
  if (!is_running()) return false;
  status_ = status;
  return true;
}

bool Conclusion::fail(Failure failure, std::string message, int event, int earlier) {
  if (state.excuse != Excuse::none && stop(Status::excused) && state.excuse == Excuse::in_a_proof)
    spoil_proof(
        "a distant deadline is missed, though perhaps only if threads are held up for long");
  if (state.doubt != nullptr) refuse(state.doubt);
  if (!stop(Status::failed)) return false;
  details = {};
  ending_ = {std::move(failure), std::move(message), event, earlier, {}};
  return true;
}

bool Conclusion::fail_here(const Thread& thread, Failure failure, const std::string& message) {
  return is_running() &&
         fail(std::move(failure), message, tracer_.show_text(thread, Action::fail, message));
}

bool Conclusion::refuse(std::string what, Obstacle obstacle) {
  if (!stop(Status::unsupported)) return false;
  refusal_ = std::move(what);
  obstacle_ = obstacle;
  return true;
}

void Conclusion::spoil_proof(std::string_view reason) {
  if (incompleteness().empty()) reason.copy(incompleteness_->data(), incompleteness_->size() - 1);
}

void Conclusion::set_outcome(const char* text) {
  const auto [known, is_new] = outcome_numbers_.try_emplace(text, outcomes_.size());
  const std::string& stored = known->first;
  if (is_new) outcomes_.push_back({stored, XXH3_64bits(stored.data(), stored.size())});
  state.outcome = known->second;
}

void Conclusion::arrive_at_exit() {
  if (std::exchange(state.may_exit, true)) return;
  ++outcomes_[state.outcome].count;
  ++exits_;
}

std::map<std::string, std::uint64_t> Conclusion::outcomes() const {
  std::map<std::string, std::uint64_t> counts;
  for (const Outcome& outcome : std::span(outcomes_).subspan(1)) {
    if (outcome.count != 0) counts[outcome.text] = outcome.count;
  }
  return counts;
}

void Conclusion::forget_outcomes(const State& at_root) {
  for (Outcome& outcome : outcomes_) outcome.count = 0;
  // A program with no choices got to its end while booting, and will not pass there again.
  if (at_root.may_exit) outcomes_[at_root.outcome].count = 1;
}

}  // namespace lifeguard::checker
