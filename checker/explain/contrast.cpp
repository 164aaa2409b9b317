#include "checker/explain/contrast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "checker/explain/diagnosis.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

// How much it tells a reader that these two were in the other order. 0 if they commute.
int interest_of(const Flow& flow, int event, const Record& other) {
  const Record& record = flow[event];
  if (record.address == 0 || record.address != other.address) return 0;
  const bool is_own = flow.is_own(event) && !other.site.in_scaffolding;
  if (record.action == Action::free || other.action == Action::free) return 2;
  if (record.notifies() ? other.action == Action::wait
                        : other.notifies() && record.action == Action::wait)
    return is_own ? 4 : 1;
  if (record.accesses() && other.accesses() && (record.writes() || other.writes())) {
    const bool is_named = record.items || !flow.story.object_of(record).internal;
    return is_own && is_named ? 4 : 1;
  }
  return record.locks() && other.locks() ? 2 : 0;
}

bool same_step(const Record& first, const Record& second) {
  if (first.site.path.empty() || second.site.path.empty()) return first.action == second.action;
  return first.action == second.action && same_line(*first.site.source, *second.site.source);
}

// Pairs each event of the pass with the same one of the failing execution, up to where its thread
// takes another way.
std::vector<int> align(const Flow& flow, int fork, const std::vector<Record>& pass, Spot& branch) {
  std::vector<int> cursors(flow.story.threads.size(), none);
  for (int event = flow.size() - 1; event >= fork; --event) cursors[flow[event].thread] = event;
  std::vector<int> twins(pass.size(), none);
  std::vector<int> differing(cursors.size(), none);  // The last read that gave another value.
  for (std::size_t index = 0; index < pass.size(); ++index) {
    const Record& record = pass[index];
    if (record.thread >= std::ssize(cursors) || cursors[record.thread] == none) continue;
    int& cursor = cursors[record.thread];
    if (same_step(flow[cursor], record)) {
      if (record.reads() && record.value != flow[cursor].value && flow.test_of(cursor) &&
          flow.has_value(cursor))
        differing[record.thread] = cursor;
      twins[index] = std::exchange(cursor, flow.next(cursor));
      continue;
    }
    const int read = differing[record.thread];
    if (read != none && (!branch || read < branch.event)) branch = flow.test_of(read);
    cursor = none;
  }
  return twins;
}

}  // namespace

Contrast find_contrast(const Flow& flow, History& history, const checker::Rerun& pass) {
  constexpr int farthest = 200;
  Contrast contrast;
  if (pass.events.empty() || pass.fork >= flow.size()) return contrast;
  std::vector<Record> records;
  for (const checker::Event& event : pass.events) {
    Record& record = records.emplace_back();
    static_cast<checker::Event&>(record) = event;
    record.site = history.site_of(event.stack);
  }
  const std::vector<int> twins = align(flow, pass.fork, records, contrast.branch);
  if (pass.is_same_thread) {
    contrast.overtaking = pass.fork;
    contrast.instead = records.front();
    return contrast;
  }
  const int thread = contrast.overtaken_thread = records.front().thread;
  int best = 0;
  for (int index = 0; index < std::min<int>(std::ssize(records), farthest); ++index) {
    if (records[index].thread != thread) break;
    const int end = twins[index] != none ? twins[index] : flow.size();
    for (int event = pass.fork; event < end; ++event) {
      if (flow[event].thread == thread || flow[event].address != records[index].address) continue;
      const int interest = interest_of(flow, event, records[index]);
      if (interest <= best) continue;
      best = interest;
      contrast.overtaking = event;
      contrast.overtaken = twins[index];
      contrast.instead = records[index];
    }
  }
  // An order between two steps of a harness means nothing to a reader.
  if (best <= 1) {
    contrast.overtaking = pass.fork;
    contrast.overtaken = none;
    contrast.instead = {};
  }
  return contrast;
}

std::string describe(const Flow& flow, const Contrast& contrast,
                     const std::function<std::string(int)>& step) {
  if (contrast.overtaking == none) return "";
  const int event = contrast.overtaking;
  const Record& record = flow[event];
  const Record& instead = contrast.instead;
  const std::string& who = flow.who(event);
  if (contrast.overtaken_thread == none) {
    const std::string how =
        record.stale ? "sees the newest value of " + flow.what(event)
        : record.action == Action::woken
            ? (record.spurious ? "is not woken spuriously" : "wakes before its deadline")
        : record.spurious ? "does not fail spuriously to change " + flow.what(event)
        : record.notifies() && instead.other != none
            ? fmt::format("wakes {} instead", flow.story.threads.at(instead.other))
            : "";
    return how.empty() ? "" : fmt::format("It passes if {} {}{}.", who, how, step(event));
  }
  if (contrast.overtaken_thread >= std::ssize(flow.story.threads)) return "";
  const std::string& other = flow.story.threads[contrast.overtaken_thread];
  if (other == who) return "";
  if (instead.address == 0) {
    return fmt::format("It passes if {} runs before {} goes on{}.", other, who, step(event));
  }
  const std::string place = contrast.overtaken != none ? step(contrast.overtaken)
                            : instead.site.source != nullptr
                                ? " at " + report::short_location(*instead.site.source)
                                : "";
  return fmt::format("It passes if {} {} {}{} before {} {} it{}.", other, verb_for(instead),
                     flow.what(event), place, who, verb_for(record), step(event));
}

}  // namespace lifeguard::explain
