#include <fmt/format.h>

#include <algorithm>

#include "checker/explain/diagnosis.hpp"

namespace lifeguard::explain {
namespace {

constexpr std::size_t names_listed = 3;
constexpr std::size_t clauses_listed = 3;

std::string listed(std::vector<std::string> names) {
  if (names.size() > names_listed)
    return fmt::format("{} and {} more threads", names[0], names.size() - 1);
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : fmt::format("{} and {}", fmt::join(names, ", "), last);
}

class StuckDiagnoser {
 public:
  StuckDiagnoser(const Story& story, const std::vector<Stuck>& stuck)
      : story_(story), stuck_(stuck) {}

  Diagnosis diagnose(const std::string& kind) && {
    for (const Stuck& thread : stuck_) describe(thread);
    // Joins and locks that wait for another stuck thread are consequences, unless they are all.
    const auto rank = std::ranges::min(clauses_, {}, &Clause::rank).rank;
    std::vector<std::string> parts;
    for (const Clause& clause : clauses_) {
      if (clause.rank != rank) continue;
      for (const int event :
           std::span(clause.events).first(std::min(clause.events.size(), names_listed))) {
        Highlight& highlight = diagnosis_.highlights[event];
        highlight = {highlight.remark.empty() ? "waits forever" : highlight.remark, true};
      }
      if (parts.size() == clauses_listed) continue;
      parts.push_back(fmt::format("{} {}{} {}", listed(clause.threads), clause.verb,
                                  clause.threads.size() == 1 ? "s" : "", clause.rest));
    }
    const auto on_cycle =
        std::ranges::count_if(stuck_, [&](const Stuck& one) { return is_on_cycle(one); });
    const auto unlisted = std::ranges::count(clauses_, rank, &Clause::rank) - std::ssize(parts);
    if (unlisted > 0) {
      parts.push_back(on_cycle > std::ssize(parts)
                          ? fmt::format("and so on, in a cycle of {}", on_cycle)
                          : fmt::format("and {} more", unlisted));
    }
    diagnosis_.sentence = fmt::format("{}: {}", kind, fmt::join(parts, "; "));
    return std::move(diagnosis_);
  }

 private:
  enum class Rank { cause, waits_in_vain, waits_for_stuck_thread };

  struct Clause {
    Rank rank;
    std::string verb;
    std::string rest;
    std::vector<std::string> threads{};
    std::vector<int> events{};
  };

  const Record& record(int event) const { return story_.records[event]; }
  const std::string& thread_of(int event) const { return story_.threads[record(event).thread]; }
  std::string object_of(int event) const { return story_.object_of(record(event)).text; }

  const Stuck* stuck_thread(int thread) const {
    const auto found = std::ranges::find(
        stuck_, thread, [&](const Stuck& one) { return record(one.event).thread; });
    return found != stuck_.end() ? &*found : nullptr;
  }

  bool is_on_cycle(const Stuck& start) const {
    const Stuck* next = &start;
    for (std::size_t steps = 0; steps < stuck_.size() && next != nullptr; ++steps) {
      next = stuck_thread(next->holder);
      if (next == &start) return true;
    }
    return false;
  }

  int last_event_where(auto&& wanted) const {
    return story_.last_event(story_.records.size(), wanted);
  }

  void describe(const Stuck& stuck) {
    const Record& blocked = record(stuck.event);
    const report::Step step = story_.step_for(blocked);
    report::Wait& wait = diagnosis_.waits.emplace_back();
    wait.thread = blocked.thread;
    wait.action = blocked.reads() || blocked.writes() ? "spin" : step.action;
    wait.object = blocked.action == Action::await ? blocked.text : step.object;
    wait.source = step.source;
    if (stuck.holder != none) wait.holder = stuck.holder;
    wait.other_holders = stuck.other_holders;
    // What a harness waits on means nothing to a reader, but its last note does.
    const int note = story_.last_event(stuck.event, [&](const Record& other) {
      return other.action == Action::note && other.thread == blocked.thread;
    });
    if (blocked.action == Action::sem_wait && note != none &&
        (blocked.site.in_scaffolding || blocked.site.source == nullptr)) {
      wait.object = fmt::format("the test's step \"{}\"", record(note).text);
      diagnosis_.highlights[note].remark = "waits forever";
      clauses_.push_back(
          {Rank::waits_in_vain, "wait", "forever on " + wait.object, {thread_of(note)}, {note}});
      return;
    }
    if (blocked.action != Action::join && !blocked.locks()) {
      diagnosis_.highlights[stuck.event].remark =
          wait.action == "spin" ? "spins forever" : "waits forever";
    }
    diagnosis_.highlights[stuck.event].shown = blocked.locks() && stuck_.size() <= 2 * names_listed;

    Clause clause = wait.action == "spin"  ? spin_clause(stuck)
                    : stuck.holder != none ? held_clause(stuck)
                                           : wait_clause(stuck, wait);
    auto same = std::ranges::find_if(clauses_, [&](const Clause& other) {
      return other.verb == clause.verb && other.rest == clause.rest;
    });
    if (same == clauses_.end()) same = clauses_.insert(same, std::move(clause));
    same->threads.push_back(thread_of(stuck.event));
    same->events.push_back(stuck.event);
  }

  Clause spin_clause(const Stuck& stuck) {
    const Record& spin = record(stuck.event);
    if (spin.address == 0) return {Rank::cause, "loop", "forever"};
    const int change = last_event_where([&](const Record& other) {
      return other.writes() && other.address == spin.address && other.thread != spin.thread;
    });
    if (change != none) diagnosis_.highlights[change];
    const std::string value = story_.step_for(spin).value;
    return {Rank::cause, "spin",
            fmt::format("forever on {}{}", object_of(stuck.event),
                        value.empty() ? "" : ", which stays " + value)};
  }

  Clause held_clause(const Stuck& stuck) {
    const Record& blocked = record(stuck.event);
    const std::string& holder = story_.threads[stuck.holder];
    const bool holder_stuck = stuck_thread(stuck.holder) != nullptr;
    const Rank rank =
        is_on_cycle(stuck) || !holder_stuck ? Rank::cause : Rank::waits_for_stuck_thread;
    if (blocked.action == Action::join) {
      return {holder_stuck ? rank : Rank::waits_for_stuck_thread, "wait",
              fmt::format("for {} to end", holder)};
    }
    const int taken = last_event_where([&](const Record& other) {
      return other.locks() && other.address == blocked.address && other.thread == stuck.holder;
    });
    if (taken != none) diagnosis_.highlights[taken].remark = "never unlocked";
    const int end = last_event_where([&](const Record& other) {
      return other.action == Action::exit && other.thread == stuck.holder;
    });
    if (end != none) diagnosis_.highlights[end].remark = "still holds the lock";
    const std::string object = object_of(stuck.event);
    std::vector<std::string> holders{holder};
    for (const int other : stuck.other_holders) holders.push_back(story_.threads[other]);
    std::string deed = !holder_stuck ? "never unlocked" : holders.size() > 1 ? "hold" : "holds";
    if (taken == none) {
      const bool waits_too =
          holder_stuck && record(stuck_thread(stuck.holder)->event).address == blocked.address;
      deed = waits_too ? "is waiting to write" : "is initialising";
    }
    if (taken != none && holder_stuck && record(taken).action == Action::lock_shared)
      deed += " for reading";
    if (stuck.holder == blocked.thread) return {rank, "lock", object + ", which it already holds"};
    return {rank, "wait", fmt::format("for {}, which {} {}", object, listed(holders), deed)};
  }

  Clause wait_clause(const Stuck& stuck, report::Wait& wait) {
    if (const Record& blocked = record(stuck.event); blocked.action == Action::await) {
      return {Rank::cause, "wait", "forever in " + blocked.text};
    }
    Clause clause{Rank::cause, "wait", "forever on " + wait.object};
    if (stuck.library_lost_wake_up) {
      diagnosis_.library = "libstdc++";
      clause.rest +=
          " although its count is positive: libstdc++'s counting_semaphore lost a wake-up";
      return clause;
    }
    if (!stuck.sleeper || !stuck.sleeper->would_go_on) {
      clause.rank = Rank::waits_in_vain;
      return clause;
    }
    const Sleeper& sleeper = *stuck.sleeper;
    const int notification = sleeper.notification;
    if (sleeper.change != none) {
      diagnosis_.highlights[sleeper.look].shown = diagnosis_.waits.size() <= 1 + names_listed;
      diagnosis_.highlights[sleeper.change];
    }
    if (notification > stuck.event) diagnosis_.highlights[notification];
    if (sleeper.came_early) {
      wait.early_notification = notification;
      diagnosis_.highlights[notification].remark = "too early";
      clause.rest +=
          fmt::format(", which {} notified before the wait began", thread_of(notification));
    } else if (sleeper.skipped) {
      diagnosis_.highlights[sleeper.skipped.event].remark = "skips the notification";
      clause.rest += fmt::format(": {} skipped a notification", thread_of(sleeper.skipped.event));
    } else if (sleeper.woke_too_few) {
      diagnosis_.highlights[notification].remark = "wakes only one";
      clause.rest +=
          fmt::format(": {}'s last notify_one woke another thread", thread_of(notification));
    } else if (sleeper.change != none && sleeper.change > notification) {
      diagnosis_.highlights[sleeper.change].remark = "the waiter is not told";
      clause.rest += fmt::format(": {} changed {} and did not notify it", thread_of(sleeper.change),
                                 object_of(sleeper.change));
    }
    return clause;
  }

  const Story& story_;
  const std::vector<Stuck>& stuck_;
  std::vector<Clause> clauses_;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose_stuck(const Story& story, const std::string& kind,
                         const std::vector<Stuck>& stuck) {
  return StuckDiagnoser(story, stuck).diagnose(kind);
}

}  // namespace lifeguard::explain
