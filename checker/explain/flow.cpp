#include "checker/explain/flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "tools/report/wording.hpp"

namespace lifeguard::explain {

bool same_line(const report::SourceLine& first, const report::SourceLine& second) {
  return first.line == second.line && first.file == second.file;
}

Flow::Flow(const Story& told, DebugInfo& debug)
    : story(told),
      code(debug),
      links_(told.records.size()),
      last_events_(told.threads.size(), none) {
  link_threads();
  link_variables();
}

void Flow::link_threads() {
  std::vector<std::vector<int>> locks(last_events_.size());
  for (int event = 0; event < size(); ++event) {
    const Record& record = (*this)[event];
    const int last = std::exchange(last_events_[record.thread], event);
    links_[event].previous = last;
    if (last != none) links_[last].next = event;
    std::vector<int>& own = locks[record.thread];
    links_[event].held = own;
    if (record.locks() && !record.blocked) own.push_back(event);
    if (record.action == Action::unlock) std::erase(own, holding(event, record.address));
    if (record.writes() && record.order != Order::plain) follow_home_made_lock(event, own);
  }
}

int Flow::levels_within(int event, std::string_view verb) const {
  int levels = 0;
  for (int level = 0; level < std::min(depth(event) - 1, 3); ++level) {
    const std::string_view function = line({event, level}).function;
    if (is_named_like_locking(function) && name_ends_in(function, verb)) levels = level + 1;
  }
  return levels;
}

// A lock that the program makes of atomics is known by the names of its functions.
void Flow::follow_home_made_lock(int event, std::vector<int>& held) const {
  const Record& record = (*this)[event];
  if (!is_inside_a_lock(event)) return;
  const auto same = std::ranges::find_if(held, [&](int taken) {
    return !(*this)[taken].locks() && (*this)[taken].place.object == record.place.object &&
           std::abs(static_cast<std::intptr_t>((*this)[taken].address - record.address)) < 8;
  });
  if (same != held.end()) held.erase(same);
  if (levels_within(event, "unlock") == 0 && record.action == Action::update &&
      record.stored != record.value)
    held.push_back(event);
}

Spot Flow::taking(int lock) const {
  if (!(*this)[lock].locks()) return {lock, levels_within(lock, "lock")};
  Spot spot{lock};
  while (spot.level + 1 < depth(lock) && is_named_like_a_guard(line(spot).function)) ++spot.level;
  return spot;
}

void Flow::link_variables() {
  std::map<std::tuple<const Object*, std::uintptr_t, std::size_t>, int> by_place;
  std::map<std::pair<const Object*, std::string>, int> by_name;
  std::map<std::pair<const Object*, std::uintptr_t>, int> last_write;
  bool has_company = false;
  for (int event = 0; event < size(); ++event) {
    const Record& record = (*this)[event];
    has_company |= record.action == Action::spawn;
    if (!record.accesses()) continue;
    const Object* object = record.place.object;
    const auto [known, fresh] = by_place.try_emplace({object, record.address, record.size});
    if (fresh) {
      const std::string name =
          object != nullptr ? story.object_of(record).text : std::to_string(record.address);
      known->second = by_name.try_emplace({object, name}, by_name.size()).first->second;
      variables_.resize(by_name.size());
    }
    Variable& variable = variables_[links_[event].variable = known->second];
    if (variable.first_thread == none) variable.first_thread = record.thread;
    variable.shared |= variable.first_thread != record.thread || record.order != Order::plain;
    int& latest = last_write.try_emplace({object, record.address}, none).first->second;
    links_[event].source = record.reads_from != none || record.stale ? record.reads_from : latest;
    if (!record.writes()) continue;
    latest = event;
    // The assignment of a small struct is the source of each member.
    constexpr std::size_t largest_struct = 64;
    for (auto next = last_write.upper_bound({object, record.address});
         record.size <= largest_struct && next != last_write.end() && next->first.first == object &&
         next->first.second < record.address + record.size;
         ++next)
      next->second = event;
    if (has_company) variable.writes.push_back(event);
  }
}

int Flow::holding(int event, std::uintptr_t lock) const {
  int found = none;
  for (const int taken : held(event)) found = (*this)[taken].address == lock ? taken : found;
  return found;
}

bool Flow::is_own(int event) const {
  const Record& record = (*this)[event];
  const Site& site = record.site;
  // A file that asks not to be shown may hold the program's own wrappers of locks.
  const bool may_be_wrapped = record.locks() || record.notifies() ||
                              record.action == Action::unlock || record.action == Action::wait;
  return site.source != nullptr && (!site.in_scaffolding || may_be_wrapped) &&
         !is_our_scenario(site.source->file);
}

bool Flow::is_shared(int event) const {
  const Record& record = (*this)[event];
  if (!record.accesses() || !is_own(event) || record.place.object == nullptr) return false;
  const Variable& known = variables_[variable(event)];
  return known.shared && !known.writes.empty();
}

bool Flow::is_counted(int write) const {
  const Record& record = (*this)[write];
  const int read =
      earlier_in_call({write}, [&](int event) { return (*this)[event].address == record.address; });
  return record.action == Action::update ||
         (read != none && (*this)[read].reads() && same_line(line({read}), line({write})));
}

// A getter's value is tested by its caller.
Spot Flow::test_of(int event) const {
  if (!(*this)[event].reads() || !is_own(event)) return {};
  for (Spot spot{event}; spot.level < depth(event); ++spot.level) {
    if (code.is_test(line(spot))) return spot;
    if (!has_word(code.line(line(spot)), "return")) break;
  }
  return {};
}

Spot Flow::last_test(int event) const {
  const auto is_wanted = [&](int each) {
    return is_shared(each) && test_of(each) && has_value(each);
  };
  if (event != none && !is_wanted(event)) event = before(event, is_wanted);
  return event != none ? test_of(event) : Spot{};
}

bool Flow::is_inside(Spot call, int event) const {
  const int callers = depth(call.event) - 1 - call.level;
  if (callers < 0 || depth(event) <= callers) return false;
  const Spot there{event, depth(event) - 1 - callers};
  if (line(there).function != line(call).function || line(there).file != line(call).file)
    return false;
  for (int up = 1; up <= callers; ++up) {
    if (!same_line(line({event, there.level + up}), line({call.event, call.level + up})))
      return false;
  }
  return true;
}

int Flow::calls_in_common(int first, int second) const {
  int calls = 0;
  while (calls < std::min(depth(first), depth(second))) {
    const report::SourceLine& one = line({first, depth(first) - 1 - calls});
    const report::SourceLine& other = line({second, depth(second) - 1 - calls});
    if (story.history.function_of(one) != story.history.function_of(other)) break;
    ++calls;
    if (one.line != other.line) break;
  }
  return calls;
}

std::optional<std::pair<Spot, Spot>> Flow::common_call(int first, int second) const {
  for (Spot spot{first}; spot.level < depth(first); ++spot.level) {
    if (later_in_call(spot, [&](int event) { return event == second; }) != none)
      return std::pair(spot, Spot{second, spot.level + depth(second) - depth(first)});
  }
  return {};
}

std::string Flow::what(int event) const {
  return std::string(story.short_names.of(story.object_of((*this)[event]).text));
}

std::string Flow::at(int event) const {
  return is_own(event) ? " at " + report::short_location(line({event})) : "";
}

bool Flow::has_value(int event) const {
  return (*this)[event].items || !story.step_for((*this)[event]).value.empty();
}

std::string Flow::state(int event) const {
  const Record& record = (*this)[event];
  if (record.items && *record.items == 0) return what(event) + " is empty";
  if (record.items)
    return fmt::format("{} holds {}", what(event), report::counted(*record.items, "item"));
  const std::string value = story.step_for(record).value;
  return what(event) + (value.empty() ? " has a new value" : " is " + value);
}

}  // namespace lifeguard::explain
