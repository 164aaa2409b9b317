#include "checker/explain/sleeper.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

namespace lifeguard::explain {
namespace {

int look_at(const Flow& flow, const Sleeper& sleeper, std::uintptr_t address) {
  const auto found =
      std::ranges::find(sleeper.looks, address, [&](int look) { return flow[look].address; });
  return found != sleeper.looks.end() ? *found : none;
}

// A thread that is woken in vain counts itself in and out at most, and sleeps where it did.
bool goes_on(const Record& wait, const checker::Rerun& waking) {
  constexpr std::size_t most_bookkeeping = 2;
  std::set<std::uintptr_t> written;
  const checker::Event* last_wait = nullptr;
  for (const checker::Event& event : waking.events) {
    if (event.thread != wait.thread) continue;
    const Action action = event.action;
    if (action == Action::notify_one || action == Action::notify_all || action == Action::exit ||
        action == Action::note)
      return true;
    const bool is_local = !event.stack.empty() && event.address >= event.stack.front().sp &&
                          event.address < event.stack.back().cfa;
    if ((action == Action::write || action == Action::update) && !is_local)
      written.insert(event.address);
    if (action != Action::wait) continue;
    last_wait = &event;
    break;
  }
  return waking.passes || last_wait == nullptr || last_wait->address != wait.address ||
         written.size() > most_bookkeeping;
}

// The last of its old looks that now gives another value, before it takes another way.
int deciding_look(const Flow& flow, const Sleeper& sleeper, const checker::Rerun& waking) {
  int deciding = none;
  std::set<int> repeated;
  for (const checker::Event& event : waking.events) {
    if (event.thread != flow[sleeper.wait].thread) break;
    if (event.action == Action::unlock && !repeated.empty()) break;
    const int look = look_at(flow, sleeper, event.address);
    if (event.action != Action::read || look == none || !repeated.insert(look).second) continue;
    if (event.value != flow[look].value) deciding = look;
  }
  return deciding;
}

// For each shared variable that the woken thread reads first, the last access to it.
std::vector<int> conditions_of(const Flow& flow, int thread, const checker::Rerun& waking) {
  std::vector<std::uintptr_t> addresses;
  for (const checker::Event& event : waking.events) {
    const bool has_decided = event.action == Action::unlock || event.action == Action::wait;
    if (event.thread != thread || (has_decided && !addresses.empty())) break;
    if (event.action == Action::write || event.action == Action::update)
      std::erase(addresses, event.address);
    if (event.action == Action::read && std::ranges::count(addresses, event.address) == 0)
      addresses.push_back(event.address);
  }
  std::vector<int> accesses;
  for (const std::uintptr_t address : addresses) {
    const int last = flow.story.last_event(flow.size(), [&](const Record& record) {
      return record.accesses() && record.address == address;
    });
    if (last != none && flow.is_own(last) && flow.what(last) != library_state)
      accesses.push_back(last);
  }
  return accesses;
}

// A thread that runs the same code takes work; it is not the one that should have notified.
std::set<int> peers_of(const Flow& flow, const Sleeper& sleeper) {
  std::set<int> peers{flow[sleeper.wait].thread};
  for (const Record& record : flow.story.records) {
    const int look = record.reads() ? look_at(flow, sleeper, record.address) : none;
    if (look != none && record.site.path == flow[look].site.path) peers.insert(record.thread);
  }
  return peers;
}

void find_change(const Flow& flow, int deciding, Sleeper& sleeper) {
  const std::set<int> peers = peers_of(flow, sleeper);
  const auto rank = [&](int write) {
    return std::pair(!peers.contains(flow[write].thread), write);
  };
  for (const int look : sleeper.looks) {
    if (deciding != none && look != deciding) continue;
    for (const int write : flow.writes_to(look)) {
      const bool is_unseen = write > look || (flow[look].stale && write > flow.source(look));
      if (!is_unseen || flow[write].thread == flow[look].thread) continue;
      if (sleeper.change != none && rank(write) <= rank(sleeper.change)) continue;
      sleeper.change = write;
      sleeper.look = look;
    }
  }
  // The rest of its condition, which it had no need to test before, may have changed later still.
  for (const int condition : sleeper.conditions) {
    if (sleeper.change == none || !flow.is_shared(condition) ||
        !has_word(flow.code.line(flow.line({sleeper.look})), last_name(flow.what(condition))))
      continue;
    const int write = flow.writes_to(condition).back();
    if (flow[write].thread != flow[sleeper.wait].thread && rank(write) > rank(sleeper.change))
      sleeper.change = write;
  }
  if (deciding == none && sleeper.change != none && !flow[sleeper.change].items &&
      value_after(flow[sleeper.change]) == flow[sleeper.look].value) {
    sleeper.change = sleeper.look = none;  // It is back to what the waiter saw.
  }
}

// The system tests a futex's word for its sleeper.
void find_changed_futex(const Flow& flow, Sleeper& sleeper) {
  const int look = flow.before(sleeper.wait, [&](int event) {
    return flow[event].accesses() && flow[event].address == flow[sleeper.wait].address;
  });
  if (look == none || !flow.is_shared(look)) return;
  const int change = flow.writes_to(look).back();
  if (change <= look || value_after(flow[change]) == value_after(flow[look])) return;
  sleeper.change = change;
  sleeper.look = look;
}

bool speaks_of_waking(std::string_view code, std::string_view queue) {
  const auto has = [&](const char* part) { return code.find(part) != std::string_view::npos; };
  constexpr std::array of_a_queue{"notify_", "_signal", "_broadcast"};
  const std::size_t wake = std::min(code.find("wake"), code.size());
  const std::size_t after = code.find_first_of("(),; ", wake);
  const bool calls_a_helper = has("notify(") || (after != code.npos && code[after] == '(');
  return calls_a_helper || (has_word(code, queue) && std::ranges::any_of(of_a_queue, has));
}

// An `if` that guards a notification, on the event's line or before the thread's next event. What
// it tests may be a local, of which there is no event.
Spot notifying_branch(const Flow& flow, Spot spot, std::string_view queue) {
  constexpr int farthest = 12;
  const report::SourceLine& here = flow.line(spot);
  const int next = flow.next(spot.event);
  int lines = flow.code.lines_to_end(here, farthest);
  if (next != none && flow.later_in_call(spot, [](int) { return true; }) == next) {
    const int ahead =
        flow.line({next, spot.level + flow.depth(next) - flow.depth(spot.event)}).line - here.line;
    if (ahead >= 0 && flow[next].site.library_call.find('~') == std::string_view::npos)
      lines = std::min(lines, ahead - 1);
  }
  for (; spot.lines_below <= lines; ++spot.lines_below) {
    const report::SourceLine line{here.file, here.line + spot.lines_below, ""};
    if (!has_word(flow.code.line(line), "if")) continue;
    if (flow.code.jumps_before(here, spot.lines_below)) break;
    std::string code = flow.code.statement(line);
    const bool leaves =
        spot.lines_below == 0 && has_word(code, "return") &&
        flow.later_in_call(spot, [&](int later) { return flow.changes_shared(later); }) == none;
    if (leaves) code = flow.code.rest_of_block(line);
    if (speaks_of_waking(code, queue)) return spot;
  }
  return {};
}

// A helper that wakes somebody, in a file far from both the wait and the change, wakes another.
bool may_concern(const Flow& flow, Spot branch, const Sleeper& sleeper) {
  const auto passes_through_file = [&](int event) {
    return event != none && std::ranges::count(flow[event].site.path, flow.line(branch).file,
                                               &report::SourceLine::file) != 0;
  };
  return passes_through_file(sleeper.wait) || passes_through_file(sleeper.change);
}

Spot find_skipped_notification(const Flow& flow, const Sleeper& sleeper) {
  const Record& wait = flow[sleeper.wait];
  const std::string path = flow.story.object_of(wait).text;
  const std::set<int> peers = peers_of(flow, sleeper);
  const bool peer_changed = sleeper.change != none && peers.contains(flow[sleeper.change].thread);
  // Only the call that made the change, or a later one, could have had reason to notify.
  const int start = sleeper.looks.empty() ? sleeper.wait : sleeper.looks.front();
  int since = std::max(sleeper.notification + 1, start);
  if (sleeper.change != none && !peer_changed) {
    const std::vector<int>& locks = flow.held(sleeper.change);
    since = std::max(since, locks.empty() ? sleeper.change : locks.front());
  }
  Spot by_peer;
  for (int event = flow.size() - 1; event >= since; --event) {
    if (flow[event].thread == wait.thread || !flow.is_own(event) || flow[event].notifies())
      continue;
    for (int level = 0; level < std::min(2, flow.depth(event)); ++level) {
      Spot branch = notifying_branch(flow, {event, level}, last_name(path));
      if (!branch || !may_concern(flow, branch, sleeper)) continue;
      // A test that has events of its own was not passed without one.
      const int own = flow.earlier_in_call({event, level}, [&](int each) {
        return each >= since && flow[each].reads() && flow.is_own(each) &&
               flow.line({each}).line == flow.line(branch).line + branch.lines_below;
      });
      if (branch.lines_below != 0 && own != none) continue;
      // Of a test's reads, one that changes says more than a setting.
      const int earlier = flow.previous(event);
      if (branch.lines_below == 0 && level == 0 && !flow.is_shared(event) && earlier != none &&
          flow.is_shared(earlier) && same_line(flow.line({earlier}), flow.line({event})))
        branch.event = earlier;
      if (!peers.contains(flow[event].thread)) return branch;
      if (!by_peer) by_peer = branch;
    }
  }
  return peer_changed && sleeper.change > sleeper.notification ? by_peer : Spot{};
}

}  // namespace

std::vector<int> last_looks(const Flow& flow, int wait) {
  std::vector<int> looks;
  std::set<std::uintptr_t> seen;  // With those written: reading for `++waiting` tests nothing.
  flow.before(wait, [&](int event) {
    const Record& record = flow[event];
    if (record.site.source == nullptr) return !looks.empty() && record.locks();
    if (record.action == Action::woken || record.action == Action::timeout) return true;
    if (record.locks() || record.notifies()) return !looks.empty();
    const bool counts_itself_in = record.writes() && record.order != Order::plain &&
                                  flow[wait].site.source != nullptr &&
                                  !same_line(*record.site.source, *flow[wait].site.source);
    if (counts_itself_in && !looks.empty() && flow.held(wait).empty()) return true;
    if (record.accesses() && seen.insert(record.address).second && record.reads() &&
        record.site.in_scaffolding == flow[wait].site.in_scaffolding)
      looks.push_back(event);
    return false;
  });
  const auto is_test = [&](int look) { return static_cast<bool>(flow.test_of(look)); };
  std::erase_if(looks, [&](int look) { return flow.what(look) == library_state; });
  if (std::ranges::any_of(looks, is_test)) std::erase_if(looks, std::not_fn(is_test));
  std::ranges::reverse(looks);
  return looks;
}

Sleeper examine_sleeper(const Flow& flow, const checker::Evidence& evidence, int wait) {
  Sleeper sleeper{.wait = wait, .looks = last_looks(flow, wait)};
  const auto waking = evidence.wakings.find(flow[wait].thread);
  const bool was_woken = waking != evidence.wakings.end();
  if (was_woken) sleeper.conditions = conditions_of(flow, flow[wait].thread, waking->second);
  if (sleeper.conditions.empty()) sleeper.conditions = sleeper.looks;
  find_change(flow, was_woken ? deciding_look(flow, sleeper, waking->second) : none, sleeper);
  if (sleeper.change == none) find_changed_futex(flow, sleeper);
  sleeper.notification = flow.story.last_event(flow.size(), [&](const Record& record) {
    return record.notifies() && record.address == flow[wait].address &&
           record.thread != flow[wait].thread;
  });
  const bool watches_shared_data =
      std::ranges::any_of(sleeper.looks, [&](int look) { return flow.is_shared(look); });
  sleeper.would_go_on =
      was_woken ? goes_on(flow[wait], waking->second)
                : sleeper.change != none || (!watches_shared_data && sleeper.notification != none);
  if (!sleeper.would_go_on) return sleeper;
  sleeper.came_early = sleeper.notification != none && sleeper.notification < wait &&
                       sleeper.change < sleeper.notification;
  sleeper.skipped = find_skipped_notification(flow, sleeper);
  sleeper.woke_too_few = !sleeper.skipped && sleeper.change < sleeper.notification &&
                         evidence.cured_by_waking_all.contains(sleeper.notification);
  return sleeper;
}

}  // namespace lifeguard::explain
