#include "checker/explain/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

constexpr std::size_t longest_loop_body = 12;

// How the whole execution uses one address.
struct Usage {
  bool shared = false;
  bool changes = false;       // It is written while other threads run, and so more than set up.
  bool written_late = false;  // After the first thread was started.
  int reads = 0;
  const Record* first = nullptr;
};

class Sharing {
 public:
  explicit Sharing(const std::vector<Record>& records) {
    for (const Record& record : records) {
      if (first_spawn_ == nullptr && record.action == Action::spawn) first_spawn_ = &record;
      const bool handles = record.action == Action::spawn || record.action == Action::join;
      if (handles && record.site.source != nullptr)
        thread_lines_.emplace(record.site.source->file, record.site.source->line);
      if (record.address == 0 || record.action == Action::allocate) continue;
      Usage& usage = usages_[key_of(record)];
      if (usage.first == nullptr) usage.first = &record;
      usage.shared |= usage.first->thread != record.thread;
      usage.changes |=
          record.writes() && first_spawn_ != nullptr && (usage.shared || usage.reads > 0);
      usage.written_late |= record.writes() && first_spawn_ != nullptr;
      usage.reads += record.reads() ? 1 : 0;
      const auto [owner, fresh] = owners_.emplace(record.place.object, record.thread);
      if (owner->second != record.thread) owner->second = none;
    }
  }

  const Usage& of(const Record& record) const { return usages_.at(key_of(record)); }

  bool is_set_up(const Record& record) const {
    if (first_spawn_ != nullptr && &record < first_spawn_) return record.action != Action::note;
    return record.writes() && record.order == Order::plain && record.value == 0 &&
           of(record).first == &record;
  }

  // Whether the line starts or joins threads.
  bool handles_threads(const Record& record) const {
    return thread_lines_.contains({record.site.source->file, record.site.source->line});
  }

  // Atomics count even when no other thread came to use them: one could have.
  bool is_private(const Record& record) const {
    const Object* object = record.place.object;
    const auto owner = owners_.find(object);
    const bool object_shared = object != nullptr && owner != owners_.end() && owner->second == none;
    if (record.action == Action::allocate || record.action == Action::free) return !object_shared;
    if (!record.accesses()) return false;
    if (record.order != Order::plain && record.site.source != nullptr) return false;
    return !of(record).shared &&
           !(object_shared && (record.writes() || record.size > sizeof(void*)));
  }

 private:
  // One stack address holds many variables in turn.
  using Key = std::pair<const Object*, std::uintptr_t>;
  static Key key_of(const Record& record) { return {record.place.object, record.address}; }

  std::map<Key, Usage> usages_;
  std::unordered_map<const Object*, int> owners_;
  std::set<std::pair<std::string_view, int>> thread_lines_;
  const Record* first_spawn_ = nullptr;
};

bool same_call(const Record& first, const Record& second) {
  const auto line = [](const Record& record) {
    return record.site.source != nullptr ? record.site.source->line : 0;
  };
  return first.thread == second.thread && line(first) == line(second) &&
         first.site.library_call == second.site.library_call;
}

bool is_noise(const Record& record, const Spelling& object, const Sharing& sharing) {
  if (record.action == Action::allocate || record.action == Action::yield ||
      record.action == Action::end_life)
    return true;
  if (sharing.is_set_up(record) ||
      (record.site.in_scaffolding && record.action == Action::sem_post))
    return true;
  if (record.action == Action::free) return object.internal;
  if (object.text == library_state) return record.action != Action::wait;
  if (record.locks() || record.action == Action::unlock) {
    return record.place.object == nullptr &&
           (!sharing.of(record).shared || !record.site.library_call.empty());
  }
  if (!record.accesses()) return record.notifies() && object.internal;
  if (record.site.source == nullptr || (record.site.in_scaffolding && record.order == Order::plain))
    return true;
  const std::string_view call = record.site.library_call;
  const bool chore =
      call.starts_with('~') || call == "begin" || call == "end" || sharing.handles_threads(record);
  if (object.internal && (record.order != Order::plain || chore || object.anonymous)) return true;
  if (record.items && record.writes()) return false;
  const Usage& usage = sharing.of(record);
  const bool plumbing = object.internal || record.value_target.object != nullptr ||
                        (object.type != nullptr && object.type->kind == Type::Kind::opaque);
  if (record.order != Order::plain) return object.anonymous && !usage.shared;
  if (!usage.shared) return true;
  // Of what is written once, a task or a message is worth showing; a setting is not.
  const bool message = usage.written_late || object.text.find('[') != std::string::npos;
  return !usage.changes && (plumbing || usage.reads > 2 || !message);
}

class ScheduleBuilder {
 public:
  ScheduleBuilder(const Story& story, const std::set<int>& pinned)
      : story_(story), pinned_(pinned), sharing_(story.records) {
    schedule_.row_of_event.assign(story.records.size(), none);
  }

  Schedule build() && {
    for (int event = 0; event < std::ssize(story_.records); ++event) add(event);
    return std::move(schedule_);
  }

 private:
  void add(int event) {
    const Record& record = story_.records[event];
    const bool pinned = pinned_.contains(event);
    preempted_ |= record.preempts;
    if (call_ != none && !same_call(*rows()[call_].record, record)) call_ = none;
    if (!pinned && (record.action == Action::name || record.action == Action::label ||
                    sharing_.is_private(record)))
      return;

    const Spelling object = story_.object_of(record);
    const bool inside_wait = record.action == Action::unlock && event > 0 &&
                             story_.records[event - 1].action == Action::wait &&
                             same_call(story_.records[event - 1], record);
    if (record.items && record.site.source != nullptr && sharing_.handles_threads(record)) {
      thread_containers_.insert(object.text);
    }
    const bool noise = !pinned && (inside_wait || thread_containers_.contains(object.text) ||
                                   is_noise(record, object, sharing_));
    if (pinned && object.internal && call_ != none && !call_pinned_ &&
        rows()[call_].step.object == object.text) {
      rows()[call_].noise = true;
    }
    const bool in_call = object.internal && record.accesses();
    const bool continues = in_call && !pinned && call_ != none;
    const int row = continues ? call_ : append(record, noise);
    if (continues && !call_pinned_) merge_into_call(record, noise);
    if (in_call && !continues) {
      call_ = row;
      call_pinned_ = pinned;
    }
    schedule_.row_of_event[event] = row;
    link_cause(rows()[row], record);
    if (record.writes()) last_write_[record.address] = row;
    if (record.writes() && record.items) last_change_[object.text] = row;
    if (record.notifies() || record.action == Action::sem_post) last_signal_[record.address] = row;
  }

  int append(const Record& record, bool noise) {
    Row& row = rows().emplace_back(Row{story_.step_for(record), &record, none, noise});
    row.step.preempts = std::exchange(preempted_, false);
    return static_cast<int>(rows().size()) - 1;
  }

  // A call's row shows its most telling access: a container rather than an item, a write rather
  // than a read.
  void merge_into_call(const Record& record, bool noise) {
    Row& row = rows()[call_];
    if (record.items && record.place.object == row.record->place.object) {
      row.step.value = report::counted(*record.items, "item");
    }
    const auto weight = [](const Record& access) {
      return (access.items ? 2 : 0) + (access.writes() ? 1 : 0);
    };
    if (noise || (!row.noise && weight(record) <= weight(*row.record))) return;
    const bool preempts = row.step.preempts;
    row = {story_.step_for(record), &record, row.cause, false};
    row.step.preempts = preempts;
  }

  void link_cause(Row& row, const Record& record) {
    const auto latest = [&](const auto& rows_by_address) {
      const auto found = rows_by_address.find(record.address);
      return found != rows_by_address.end() ? found->second : none;
    };
    int cause = none;
    if (record.reads() && record.reads_from != none) {
      cause = schedule_.row_of_event.at(record.reads_from);
    } else if (record.reads() && record.items) {
      // What a container holds is the work of the last call that changed it, whichever part is
      // read.
      const auto change = last_change_.find(story_.object_of(record).text);
      cause = change != last_change_.end() ? change->second : none;
    } else if (record.reads() && !record.stale) {
      cause = latest(last_write_);
    } else if (record.action == Action::sem_wait ||
               (record.action == Action::woken && !record.spurious)) {
      cause = latest(last_signal_);
    }
    if (cause != none && &rows()[cause] < &row && !record.blocked) {
      row.cause = std::max(row.cause, cause);
    }
  }

  std::vector<Row>& rows() { return schedule_.rows; }

  const Story& story_;
  const std::set<int>& pinned_;
  Sharing sharing_;
  Schedule schedule_;
  std::unordered_map<std::uintptr_t, int> last_write_;
  std::unordered_map<std::uintptr_t, int> last_signal_;
  std::map<std::string, int> last_change_;  // By container.
  std::set<std::string> thread_containers_;
  bool call_pinned_ = false;
  int call_ = none;  // The row of the library call that is under way.
  bool preempted_ = false;
};

// Keeps the last round of each loop whose rounds read alike: a later row may refer to it.
void fold_loops(Schedule& schedule, const std::set<int>& pinned) {
  std::vector<Row>& rows = schedule.rows;
  std::unordered_set<int> pinned_rows;
  for (const int event : pinned) pinned_rows.insert(schedule.row_of_event[event]);
  const auto repeats = [&](std::size_t first, std::size_t length) {
    if (first + 2 * length > rows.size()) return false;
    for (std::size_t i = first; i < first + length; ++i) {
      const report::Step& step = rows[i].step;
      const report::Step& again = rows[i + length].step;
      if (step.thread != again.thread || step.source.line != again.source.line ||
          step.text != again.text || pinned_rows.contains(static_cast<int>(i))) {
        return false;
      }
    }
    return true;
  };

  std::vector<Row> kept;
  std::vector<int> moved_to(rows.size());
  for (std::size_t first = 0; first < rows.size();) {
    std::size_t length = 1;
    while (length <= longest_loop_body && !repeats(first, length)) ++length;
    std::size_t rounds = 1;
    if (length > longest_loop_body) length = 1;
    while (repeats(first + (rounds - 1) * length, length)) ++rounds;
    for (std::size_t i = 0; i < rounds * length; ++i) {
      moved_to[first + i] = static_cast<int>(kept.size() + i % length);
    }
    const bool preempts = rows[first].step.preempts;
    first += rounds * length;
    const auto round = kept.insert(kept.end(), std::make_move_iterator(&rows[first - length]),
                                   std::make_move_iterator(rows.data() + first));
    round->step.preempts = preempts;
    const auto shown = std::find_if(round, kept.end(), [](const Row& row) { return !row.noise; });
    if (rounds > 1 && shown != kept.end()) {
      shown->step.remark = length == 1 ? report::counted(rounds, "time")
                                       : "a loop, run " + report::counted(rounds, "time");
    }
  }
  for (int& row : schedule.row_of_event) row = row == none ? none : moved_to[row];
  for (int i = 0; i < std::ssize(kept); ++i) {
    int& cause = kept[i].cause;
    cause = cause != none && moved_to[cause] < i ? moved_to[cause] : none;
    if (cause != none && kept[i].record->reads()) kept[i].step.reads_from = cause;
  }
  rows = std::move(kept);
}

}  // namespace

Schedule build_schedule(const Story& story, const std::set<int>& pinned) {
  Schedule schedule = ScheduleBuilder(story, pinned).build();
  fold_loops(schedule, pinned);
  return schedule;
}

std::vector<report::Step> steps_of_a_move(const Story& story, int first_event, int fatal_event) {
  std::vector<report::Step> steps;
  for (const Record& record : std::span(story.records).subspan(first_event)) {
    const Spelling object = story.object_of(record);
    const bool plain = record.accesses() && record.order == Order::plain;
    const bool plumbing = object.internal || record.place.object == nullptr ||
                          (record.thread != 0 && record.place.object->owner == record.thread) ||
                          record.site.in_scaffolding ||
                          (record.value_target.object != nullptr &&
                           (record.reads() || !record.value_target.object->heap));
    const bool bookkeeping = record.action == Action::name || record.action == Action::label ||
                             record.action == Action::allocate ||
                             (record.action == Action::free && object.internal);
    const bool is_fatal = &record - story.records.data() == fatal_event;
    if (!is_fatal && (bookkeeping || (plain && plumbing))) continue;
    report::Step step = story.step_for(record);
    if (!is_fatal && plain && step.value.empty()) continue;
    if (record.action == Action::spawn) step.text = "start a thread";  // It has no name yet.
    step.fatal = is_fatal;
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace lifeguard::explain
