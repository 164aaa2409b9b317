#include "checker/explain/essentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>
#include <utility>

namespace lifeguard::explain {
namespace {

constexpr int rows_always_shown = 12;
constexpr int rows_wanted = 12;
constexpr int farthest_cause = 10;
constexpr int farthest_cause_of_race = 6;  // Its two accesses say most of it.
constexpr int rows_of_a_pass = 400;
constexpr int most_preemptions_remarked = 3;

// Each row's neighbours in the story.
struct Links {
  int previous = none;     // The same thread's last row that is not noise; at first, its start.
  int partner = none;      // The other end of a lock's hold, or of a wait.
  int overwritten = none;  // Another thread's write, before this thread acted on what it read here.
  int held = none;         // The lock that the thread took last, and holds still.
  int awaited = none;      // The end of the thread that this row joins.
};

bool is_routine(const Row& row) {
  const Action action = row.record->action;
  return action == Action::spawn || action == Action::join || action == Action::exit;
}

bool is_released_by(const Record& opening, const Record& closing) {
  if (opening.locks()) return closing.action == Action::unlock && !opening.blocked;
  return opening.action == Action::wait &&
         (closing.action == Action::woken || closing.action == Action::timeout);
}

std::vector<Links> link_rows(const std::vector<Row>& rows) {
  std::vector<Links> links(rows.size());
  std::unordered_map<int, int> latest;                 // By thread.
  std::unordered_map<int, std::vector<int>> held;      // By thread.
  std::map<std::pair<int, std::uintptr_t>, int> open;  // By thread and address.
  std::unordered_map<std::uintptr_t, std::map<int, int>> readers;
  for (int i = 0; i < std::ssize(rows); ++i) {
    const Record& record = *rows[i].record;
    if (latest.contains(record.thread)) links[i].previous = latest[record.thread];
    if (record.action == Action::join && latest.contains(record.other)) {
      links[i].awaited = latest[record.other];
    }
    std::vector<int>& locks = held[record.thread];
    if (!locks.empty()) links[i].held = locks.back();
    if (record.locks() && !record.blocked) locks.push_back(i);
    if (record.action == Action::unlock) {
      std::erase_if(locks, [&](int lock) { return rows[lock].record->address == record.address; });
    }
    if (!rows[i].noise) latest[record.thread] = i;

    const auto opening = open.find({record.thread, record.address});
    if (opening != open.end() && is_released_by(*rows[opening->second].record, record)) {
      links[i].partner = opening->second;
      // A wait stands for the unlock inside it.
      links[opening->second].partner = rows[i].noise ? links[i].previous : i;
      open.erase(opening);
    } else if (record.locks() || record.action == Action::wait) {
      open[{record.thread, record.address}] = i;
    }

    if (rows[i].noise) continue;
    if (record.writes()) {
      for (const auto& [thread, read] : std::exchange(readers[record.address], {})) {
        if (thread != record.thread) links[read].overwritten = i;
      }
    } else if (record.reads()) {
      readers[record.address][record.thread] = i;
    }
  }
  return links;
}

// Rows in order of their distance from the key rows, along program order and the flow of values.
class CauseSearch {
 public:
  CauseSearch(std::vector<Row>& rows, const std::vector<int>& key_rows, bool stuck)
      : rows_(rows), links_(link_rows(rows)), visited_(rows.size()), stuck_(stuck) {
    for (const int row : key_rows) offer(row, 0);
    // A failed check may be about anything that the other threads did, or left undone.
    const bool check_failed = rows[key_rows.back()].record->action == Action::fail;
    if (!check_failed && !stuck) farthest_ = farthest_cause_of_race;
    std::set<int> threads_seen;
    int notes = 0;
    for (int i = static_cast<int>(rows.size()) - 1; i >= 0; --i) {
      const Record& record = *rows[i].record;
      if (check_failed && !rows[i].noise && threads_seen.insert(record.thread).second) {
        offer(i, 1 + static_cast<int>(threads_seen.size()));
      }
      if (record.action == Action::note) offer(i, 1 + notes++);
      if (record.action == Action::raise || record.action == Action::timeout) offer(i, 2);
      if ((record.stale || record.spurious) && !rows[i].noise) offer(i, 1);
      if (rows[i].step.preempts && i > 0)
        offer(rows[i - 1].noise ? links_[i - 1].previous : i - 1, 2);
    }
  }

  void mark() {
    while (!queue_.empty()) {
      const auto [distance, negated] = queue_.top();
      queue_.pop();
      if (distance > farthest_ || (distance > 0 && shown_ >= rows_wanted)) break;
      if (!visited_[-negated]) visit(-negated, distance);
    }
    show_enclosing_locks();
  }

 private:
  void offer(int row, int distance) {
    if (row != none) queue_.emplace(distance, -row);  // Of two equals, the later comes first.
  }

  void show(int row) {
    if (row != none && !std::exchange(rows_[row].step.essential, true)) ++shown_;
  }

  // Without its lock a step would seem unprotected, and without its unlock a lock would seem held.
  void show_enclosing_locks() {
    for (int i = static_cast<int>(rows_.size()) - 1; i >= 0; --i) {
      if (!rows_[i].step.essential || links_[i].held == none) continue;
      show(links_[i].held);
      const int release = links_[links_[i].held].partner;
      show(release);
      if (release != none && rows_[release].record->action == Action::wait)
        show(links_[release].partner);
    }
  }

  void visit(int index, int distance) {
    visited_[index] = true;
    const Row& row = rows_[index];
    const Links& links = links_[index];
    const Action action = row.record->action;
    const bool woke_nobody = action == Action::notify_one
                                 ? row.record->other == none
                                 : action == Action::notify_all && row.record->value == 0;
    const bool moves_item = !row.step.call.empty() && row.record->accesses() && !row.record->items;
    const bool locking = row.record->locks() || action == Action::unlock;
    const bool minor = is_routine(row) || (woke_nobody && !stuck_) || moves_item;
    if (distance == 0 || (!row.noise && !locking && (!minor || distance <= 2))) show(index);
    if (row.step.essential) show(links.partner);
    offer(links.previous, distance + (locking || row.noise ? 0 : minor ? 1 : 2));
    offer(row.cause, distance + 1);
    offer(links.overwritten, distance + 2);
    offer(links.awaited, distance + 2);
  }

  std::vector<Row>& rows_;
  std::vector<Links> links_;
  std::vector<bool> visited_;
  bool stuck_;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> queue_;
  int farthest_ = farthest_cause;
  int shown_ = 0;
};

// A thread that only starts and joins others needs no column. A thread's end matters if it leaves
// others stuck, or follows an exception.
void hide_routine(std::vector<Row>& rows, bool stuck) {
  std::set<int> active;
  std::set<int> threw;
  for (const Row& row : rows) {
    if (row.step.essential && (row.step.fatal || !is_routine(row))) active.insert(row.step.thread);
    if (row.record->action == Action::raise) threw.insert(row.step.thread);
  }
  for (Row& row : rows) {
    if (!is_routine(row) || row.step.fatal) continue;
    const Record& record = *row.record;
    const bool wanted = record.action == Action::exit
                            ? stuck || threw.contains(record.thread)
                            : active.contains(record.thread) && active.contains(record.other);
    row.step.essential &= wanted && !record.blocked;
  }
}

void remark(Row& row, std::string text) {
  if (row.step.remark.empty()) row.step.remark = std::move(text);
}

}  // namespace

void choose_essentials(Schedule& schedule, const std::vector<int>& key_rows, bool stuck) {
  std::vector<Row>& rows = schedule.rows;
  const auto telling = std::ranges::count(rows, false, &Row::noise);
  int room = key_rows.empty()               ? rows_of_a_pass
             : telling <= rows_always_shown ? rows_always_shown
                                            : 0;
  for (Row& row : rows) row.step.essential = !row.noise && room-- > 0;
  if (key_rows.empty()) return;
  if (telling > rows_always_shown) CauseSearch(rows, key_rows, stuck).mark();
  hide_routine(rows, stuck);
}

void add_remarks(Schedule& schedule, const Story& story) {
  std::vector<Row>& rows = schedule.rows;
  std::unordered_map<std::uintptr_t, int> last_write;
  std::map<std::pair<int, std::uintptr_t>, int> last_read;
  Row* last_shown = nullptr;
  const bool preemptions_are_few =
      std::ranges::count(story.records, true, &Record::preempts) <= most_preemptions_remarked;
  for (int i = 0; i < std::ssize(rows); ++i) {
    Row& row = rows[i];
    const Record& record = *row.record;
    if (preemptions_are_few && row.step.preempts && last_shown != nullptr &&
        last_shown->step.thread == rows[i - 1].step.thread) {
      remark(*last_shown, "then preempted");
    }
    if (row.step.essential) last_shown = &row;
    if (record.spurious) remark(row, record.accesses() ? "a weak CAS may fail" : "nobody notified");
    if (!record.accesses()) continue;

    const int write = last_write.contains(record.address) ? last_write[record.address] : none;
    const auto read = last_read.find({record.thread, record.address});
    if (write != none && !rows[write].step.value.empty() && rows[write].step.call.empty()) {
      const report::Step& other = rows[write].step;
      const std::string& writer = story.threads[other.thread];
      if (record.stale) remark(row, fmt::format("stale: {} wrote {}", writer, other.value));
      if (record.action == Action::write && read != last_read.end() && read->second < write &&
          other.thread != record.thread && rows[read->second].step.essential) {
        remark(row, fmt::format("overwrites {}'s write", writer));
      }
    }
    if (record.stale) remark(row, "stale");
    if (record.reads()) last_read[{record.thread, record.address}] = i;
    if (record.writes()) {
      last_write[record.address] = i;
      last_read.erase({record.thread, record.address});
    }
  }
}

}  // namespace lifeguard::explain
