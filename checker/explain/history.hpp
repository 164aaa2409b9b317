// An execution's events, each tied to a source line and an object while memory could still tell.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "checker/base/event.hpp"
#include "checker/explain/debug_info.hpp"
#include "checker/explain/objects.hpp"

namespace lifeguard::explain {

using checker::Action;
using checker::Order;

inline constexpr int none = -1;  // In place of an event, a row or a thread.

// Where a stack is, in the program's own code.
struct Site {
  const report::SourceLine* source = nullptr;   // Null if the whole stack is library code.
  std::string_view library_call;                // The standard function called there: "push_back".
  std::string_view entry;                       // The outermost function that is not a lambda.
  std::vector<const report::SourceLine*> path;  // That line, and each of its callers there.
  bool in_scaffolding = false;  // The code itself is in a file that asks not to be shown.
  bool in_task = false;  // The program called back into itself through a library or a harness.
  bool under_harness = false;  // The outermost function was called by a file that asks so.
  bool under_lambda = false;   // A lambda or a harness called that function.
};

struct Record : checker::Event {  // Without its stack.
  Site site;
  Place place;
  Place value_target;
  Place stored_target;
  std::optional<std::size_t> items;  // In the container that it accessed, afterwards.
  bool blocked = false;  // The thread was still trying to do this when the execution ended.

  bool reads() const {
    return action == Action::read || action == Action::update || action == Action::cas_failed;
  }
  bool writes() const { return action == Action::write || action == Action::update; }
  bool accesses() const { return reads() || writes(); }
  bool ends_object() const {
    return action == Action::free || action == Action::end_life || destroys ||
           (writes() && site.library_call.starts_with('~'));
  }
  bool notifies() const { return action == Action::notify_one || action == Action::notify_all; }
  bool locks() const { return action == Action::lock || action == Action::lock_shared; }
};

// Whether the file is one of Lifeguard's own scenarios.
bool is_our_scenario(std::string_view file);

class History {
 public:
  using Function = std::pair<std::string_view, std::string_view>;  // Its file and its symbol.

  explicit History(DebugInfo& debug) : debug_(debug), objects_(debug) {}

  Site site_of(const std::vector<checker::Frame>& stack);
  Record& add(const checker::Event& event);
  // Moves what wrappers of locks did to their callers' lines. It takes the whole execution to tell.
  void see_through_wrappers();

  Function function_of(const report::SourceLine& line) const { return functions_.at(&line); }

  const std::vector<Record>& records() const { return records_; }
  const Objects& objects() const { return objects_; }
  DebugInfo& debug() const { return debug_; }
  int thread_count() const { return thread_count_; }

 private:
  void leave_out_wrappers(Site& site) const;

  DebugInfo& debug_;
  Objects objects_;
  std::vector<Record> records_;
  std::set<std::pair<const Object*, std::uintptr_t>> synchronisers_;
  std::unordered_map<const report::SourceLine*, Function> functions_;
  std::set<Function> wrappers_;
  int thread_count_ = 1;
};

}  // namespace lifeguard::explain
