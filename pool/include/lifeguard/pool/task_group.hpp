// Some of a pool's tasks, to be waited for or cancelled apart from the rest.
//
//   lifeguard::TaskGroup group(pool);
//   for (Image& image : images) group.post([&] { resize(image); });
//   group.wait();  // Safe inside a task too.
//
// Any thread may call any function at any time, until the destructor starts. After that only the
// group's own tasks may. The pool must outlive the group.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/members.hpp"
#include "lifeguard/thread_pool.hpp"

namespace lifeguard {

class TaskGroup {
 public:
  explicit TaskGroup(ThreadPool& pool)
      : state_{detail::Access::scheduler_of(pool), detail::Running::around(this)},
        home_(state_.pool.forking_worker()),
        members_(home_ != nullptr ? &home_->lane : nullptr) {}
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  // Waits. Errors that nobody has collected go to the pool's on_error.
  ~TaskGroup() {
    if (!members_.is_settled()) finish_and_report();
  }

  // Follows the overload policy, like ThreadPool::post(). A task that the policy drops counts as an
  // error of the group.
  template <Runnable F>
  void post(F&& function, Where where = Where::here()) {
    if (home_ == nullptr) {
      using Job = detail::JobOf<std::decay_t<F>, detail::SlabMember>;
      return submit(*new (members_, alignof(Job)) Job(std::forward<F>(function), where, state_));
    }
    auto* const member = new detail::JobOf<std::decay_t<F>, detail::Member>(
        std::forward<F>(function), where, state_);
    const auto add = [&] { members_.add_under_lock(*member); };
    if (scope_at_home() == nullptr || !state_.pool.fork_quickly(*home_, *member, add))
      submit(*member);
  }

  void post(detail::NotCallableWithTheseArguments, ...) = delete;

  // Waits for the tasks posted so far, and for those that they post. On a worker, it runs those
  // that have not started. Then it throws the earliest task's error; any others go to on_error.
  void wait() {
    if (finish(detail::never) == Ending::with_errors) throw_earliest();
  }

  // False means timed out. It never runs a task.
  [[nodiscard]] bool wait_for(detail::Timeout timeout) {
    const Ending ending = finish(detail::deadline_after(timeout));
    if (ending == Ending::with_errors) throw_earliest();
    return ending != Ending::timed_out;
  }

  // Waits like wait(), and returns all the errors in order of posting.
  [[nodiscard]] std::vector<TaskFailure> collect_errors() {
    finish(detail::never);
    return members_.take_failures();
  }

  // From now on none of the group's tasks starts. That is no error. Running ones may poll
  // cancelled() to stop part-way.
  void cancel() noexcept { state_.cancelled = true; }
  [[nodiscard]] bool cancelled() const noexcept { return state_.cancelled; }

 private:
  enum class Ending : std::uint8_t { clean, with_errors, timed_out };

  // Null unless the caller is the worker that made the group.
  [[nodiscard]] detail::Inside* scope_at_home() const {
    if (home_ == nullptr) return nullptr;
    detail::Inside* const scope = detail::Inside::as_worker_of(state_.pool.id());
    return scope != nullptr && scope->worker == home_ ? scope : nullptr;
  }

  [[gnu::noinline]] void submit(detail::Member& member) {
    try {
      state_.pool.submit(member);
    } catch (...) {
      member.release();
      throw;
    }
    members_.add(member);
  }

  // Newest first, because thieves take the oldest.
  Ending finish(detail::Deadline deadline) {
    state_.pool.id().refuse_if_inherited();
    // A member can start before it is listed, and would then find nothing to wait for.
    if (detail::Running::innermost_belongs_to(state_)) refuse_to_wait();
    detail::Inside* const at_home = deadline == detail::never ? scope_at_home() : nullptr;
    detail::Members::Hold hold;
    while (members_.hold_next(hold, at_home != nullptr)) {
      if (hold.fetched) {
        detail::execute_nested(*at_home, *hold.member);
      } else if (!await(*hold.member, deadline)) {
        return Ending::timed_out;
      }
    }
    return hold.errors ? Ending::with_errors : Ending::clean;
  }

  // Unless it returns true, it lets go of the member.
  [[gnu::noinline]] bool await(detail::Member& member, detail::Deadline deadline) {
    if (deadline == detail::never) help(member);
    if (member.is_finished()) return true;
    const bool waits_for_itself = detail::Running::any_from(
        detail::Running::here(), [&](const detail::Member& own) { return &own.group == &state_; });
    if (!waits_for_itself && member.wait(deadline)) return true;
    members_.let_go(member);
    if (waits_for_itself) refuse_to_wait();
    return false;
  }

  [[noreturn, gnu::cold]] static void refuse_to_wait() {
    throw std::logic_error("a task cannot wait for its own group: it would wait for itself");
  }

  // On a worker, runs the member or else the tasks that hold it up, unless those prove to be tiny.
  void help(detail::Member& member) {
    detail::help(member);
    detail::Inside* const scope = detail::Inside::as_worker_of(state_.pool.id());
    if (scope == nullptr) return;
    detail::Loot loot;
    while (!member.is_finished() && !loot.was_tiny()) {
      detail::Job* const job = state_.pool.withdraw_for(member);
      if (job == nullptr) return;
      loot.run([&] { detail::execute_nested(*scope, *job); });
      job->finish();
    }
  }

  [[gnu::noinline]] void finish_and_report() {
    if (state_.pool.id().is_inherited()) return;
    for (const TaskFailure& failure : collect_errors()) report(failure);
  }

  [[gnu::cold]] void throw_earliest() {
    const std::vector<TaskFailure> failures = members_.take_failures();
    if (failures.empty()) return;
    for (std::size_t later = 1; later < failures.size(); ++later) report(failures[later]);
    std::rethrow_exception(failures.front().error);
  }

  void report(const TaskFailure& failure) noexcept {
    state_.pool.runner().guarded(failure.where, [&] { std::rethrow_exception(failure.error); });
  }

  detail::GroupState state_;
  detail::Worker* const home_;  // Null unless a task made the group, and its children go to a lane.

  // Every task reads the fields above, so they keep off the line that every post() writes. Aligning
  // would cost each function that has a group on its stack.
  [[maybe_unused]] std::array<std::byte, detail::cache_line> gap_;
  detail::Members members_;
};

}  // namespace lifeguard
