#include "checker/explain/explainer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "checker/explain/diagnosis.hpp"
#include "checker/explain/essentials.hpp"
#include "checker/explain/rows.hpp"
#include "checker/explain/suspects.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

// A report keeps the essential rows, and this many of the last.
constexpr int most_steps_reported = 2000;

// libstdc++ 12 can leave a thread asleep on the futex of a semaphore that has been released.
bool sleeps_on_positive_semaphore(History& history, const checker::StuckThread& thread) {
  const auto in_semaphore = [&](const checker::Frame& frame) {
    return std::ranges::any_of(history.debug().at(frame.pc).calls, [](const Call& call) {
      return call.standard && call.source.file.ends_with("/semaphore_base.h");
    });
  };
  return thread.action == Action::wait && std::ranges::any_of(thread.stack, in_semaphore) &&
         *reinterpret_cast<const int*>(thread.address) > 0;
}

// A wait or a spin is in the history already. A lock or a join that never came about is added.
int event_of(History& history, const checker::StuckThread& thread) {
  const std::vector<Record>& records = history.records();
  for (int event = static_cast<int>(records.size()) - 1; event >= 0; --event) {
    const Record& record = records[event];
    if (record.thread != thread.thread) continue;
    if (thread.action == Action::read) {
      const bool awaited =
          thread.address != 0 ? record.address == thread.address : record.place.object != nullptr;
      if (record.reads() && awaited) return event;
    } else if (record.action == Action::wait && record.address == thread.address) {
      return event;
    } else if (record.action != Action::unlock) {
      break;
    }
  }
  checker::Event attempt;
  attempt.thread = thread.thread;
  attempt.action = thread.action;
  attempt.address = thread.action == Action::join ? 0 : thread.address;
  attempt.other = thread.holder;
  attempt.text = thread.call;
  attempt.stack = thread.stack;
  history.add(attempt).blocked = true;
  return static_cast<int>(records.size()) - 1;
}

void attach_sources(DebugInfo& debug, report::Trace& trace) {
  for (const report::Step& step : trace.steps) {
    const std::string& file = step.source.file;
    if (step.source.line != 0) trace.sources.try_emplace(file, debug.source_text(file));
  }
}

// Returns the step of each event that has one.
std::vector<std::optional<int>> fill_steps(Schedule& schedule, std::vector<report::Wait> waits,
                                           report::Trace& trace) {
  const int count = static_cast<int>(schedule.rows.size());
  std::vector<std::optional<int>> step_of_row(count);
  trace.steps.clear();
  for (int i = 0; i < count; ++i) {
    report::Step& step = schedule.rows[i].step;
    if (!step.essential && count - i > most_steps_reported) continue;
    if (step.reads_from) step.reads_from = step_of_row[*step.reads_from];
    step_of_row[i] = trace.steps.size();
    trace.steps.push_back(std::move(step));
  }
  std::vector<std::optional<int>> step_of_event;
  step_of_event.reserve(schedule.row_of_event.size());
  for (const int row : schedule.row_of_event)
    step_of_event.push_back(row != none ? step_of_row[row] : std::nullopt);
  for (report::Wait& wait : waits) {
    auto& early = wait.early_notification;
    if (early) early = step_of_event[*early];
  }
  trace.waits = std::move(waits);
  return step_of_event;
}

// What the suspects and the contrast speak of belongs in the short table.
void highlight_causes(const std::vector<Suspicion>& suspicions, const Contrast& contrast,
                      Diagnosis& diagnosis) {
  for (const Suspicion& suspicion : suspicions) {
    const std::size_t shown = &suspicion == suspicions.data() ? suspicion.events.size() : 1;
    for (const int event : suspicion.events | std::views::take(shown))
      diagnosis.highlights[event].shown = true;
  }
  for (const int event : {contrast.overtaking, contrast.overtaken}) {
    if (event != none) diagnosis.highlights[event].shown = true;
  }
}

std::string failure_cell(const checker::Ending& ending) {
  constexpr std::size_t longest_cell = 32;
  if (!ending.message.empty() && ending.message.size() <= longest_cell) return ending.message;
  std::string words = ending.failure->name();
  std::ranges::replace(words, '-', ' ');
  return words;
}

// "run task 1  <- task 1 ran twice" rather than two rows.
void fold_failure_into_note(std::vector<Row>& rows) {
  if (rows.empty() || rows.back().record->action != Action::fail) return;
  report::Step& failure = rows.back().step;
  const auto before = std::find_if(rows.rbegin() + 1, rows.rend(),
                                   [](const Row& row) { return row.step.essential; });
  if (before == rows.rend() || before->record->action != Action::note ||
      before->step.thread != failure.thread || before->step.source.line != failure.source.line) {
    return;
  }
  before->step.remark = failure.text;
  before->step.fatal = true;
  failure.fatal = failure.essential = false;
}

// What freed memory holds is nobody's value.
void point_at_free(Schedule& schedule, const checker::Ending& ending) {
  Row& use = schedule.row_for(ending.event);
  use.step.reads_from = schedule.row_of_event[ending.earlier];
  if (!use.record->reads()) return;
  use.step.value.clear();
  use.step.text = use.step.text.substr(0, use.step.text.find(" -> "));
}

Schedule highlighted_schedule(const Story& story, const Diagnosis& diagnosis,
                              const checker::Ending& ending) {
  std::set<int> pinned;
  for (const auto& [event, highlight] : diagnosis.highlights) pinned.insert(event);
  Schedule schedule = build_schedule(story, pinned);
  std::vector<int> key_rows;
  for (const auto& [event, highlight] : diagnosis.highlights) {
    report::Step& step = schedule.row_for(event).step;
    step.fatal = highlight.fatal;
    if (!highlight.remark.empty()) step.remark = highlight.remark;
    if (story.records[event].action == Action::fail) step.text = failure_cell(ending);
    if (highlight.shown) key_rows.push_back(schedule.row_of_event[event]);
  }
  if (ending.failure && ending.failure->kind == checker::FailureKind::use_after_free &&
      ending.earlier != none)
    point_at_free(schedule, ending);
  if (ending.failure && key_rows.empty() && !schedule.rows.empty()) {
    key_rows.push_back(static_cast<int>(schedule.rows.size()) - 1);
  }
  choose_essentials(schedule, key_rows, !diagnosis.waits.empty());
  fold_failure_into_note(schedule.rows);
  add_remarks(schedule, story);
  return schedule;
}

}  // namespace
}  // namespace lifeguard::explain

namespace lifeguard::checker {

struct Explainer::State {
  // Indexing a large program takes a second, so a forked process goes on with its parent's index.
  static explain::DebugInfo& shared_debug_info() {
    static auto* const debug = new explain::DebugInfo;
    return *debug;
  }

  explain::DebugInfo& debug = shared_debug_info();
  std::optional<explain::History> history{std::in_place, debug};
  Ending ending;
  std::vector<explain::Stuck> stuck;
};

Explainer::Explainer() : state_(std::make_unique<State>()) {}

Explainer::~Explainer() = default;

explain::DebugInfo& Explainer::debug_info() { return state_->debug; }

void Explainer::restart() { state_->history.emplace(state_->debug); }

void Explainer::record(const Event& event) { state_->history->add(event); }

std::vector<report::Step> Explainer::steps_since(int first_event, int fatal_event) {
  const explain::Story story(*state_->history);
  return explain::steps_of_a_move(story, first_event, fatal_event);
}

report::Step Explainer::step_towards(const Event& next, bool blocks) {
  explain::History& history = *state_->history;
  explain::Record& record = history.add(next);
  record.blocked = blocks;
  report::Step step = explain::Story(history).step_for(record);
  if (blocks && record.locks()) {
    step.text = fmt::format("tries to lock {}, and blocks", step.object);
    return step;
  }
  return {.thread = step.thread,
          .action = "note",
          .object = "",
          .value = "",
          .text = blocks ? "runs on, and blocks" : "runs up to this line",
          .order = "",
          .call = "",
          .remark = "",
          .source = step.source,
          .reads_from = {}};
}

const std::string& Explainer::source_text(const std::string& file) {
  return state_->debug.source_text(file);
}

std::string Explainer::users_line(const std::vector<Frame>& stack) {
  const report::SourceLine* source = state_->history->site_of(stack).source;
  return source == nullptr ? "" : report::short_location(*source) + ", in " + source->function;
}

std::optional<report::SourceLine> Explainer::line_of_atomic(std::uintptr_t pc) {
  std::string_view header;
  for (const explain::Call& call : state_->debug.at(pc).calls) {
    if (call.standard) {
      header = call.source.file;
      continue;
    }
    // A shared_ptr's count is no business of the line that copies it.
    const bool is_direct =
        header.empty() || header.ends_with("/atomic") || header.ends_with("/atomic_base.h");
    if (is_direct && !call.scaffolding && call.source.line != 0) return call.source;
    break;
  }
  return {};
}

void Explainer::end(const Ending& ending) {
  explain::History& history = *state_->history;
  state_->ending = ending;
  state_->stuck.clear();
  for (const StuckThread& thread : ending.stuck) {
    state_->stuck.push_back({explain::event_of(history, thread), thread.holder,
                             explain::sleeps_on_positive_semaphore(history, thread),
                             thread.other_holders});
  }
}

void Explainer::tell(report::Result& result) { tell(result, nullptr); }

void Explainer::tell(report::Result& result, const Evidence& evidence) { tell(result, &evidence); }

void Explainer::tell(report::Result& result, const Evidence* evidence) {
  auto& [debug, history, ending, stuck] = *state_;
  history->see_through_wrappers();
  const explain::Story story(*history);
  std::optional<explain::Flow> flow;
  if (ending.failure) flow.emplace(story, debug);
  const Evidence no_evidence;
  for (explain::Stuck& thread : stuck) {
    if (story.records[thread.event].action != Action::wait) continue;
    thread.sleeper = explain::examine_sleeper(*flow, evidence != nullptr ? *evidence : no_evidence,
                                              thread.event);
  }
  const bool livelock = std::ranges::count(ending.stuck, Action::read, &StuckThread::action) != 0;
  explain::Diagnosis diagnosis =
      stuck.empty() ? explain::diagnose_event(story, ending)
                    : explain::diagnose_stuck(story, livelock ? "livelock" : "deadlock", stuck);
  explain::Contrast contrast;
  std::vector<explain::Suspicion> suspicions;
  if (ending.failure && evidence != nullptr) {
    if (evidence->nearest_pass)
      contrast = explain::find_contrast(*flow, *history, *evidence->nearest_pass);
    if (diagnosis.library.empty())
      suspicions = explain::choose_suspects({*flow, ending, stuck, contrast}, *evidence);
    explain::highlight_causes(suspicions, contrast, diagnosis);
  }
  explain::Schedule schedule = explain::highlighted_schedule(story, diagnosis, ending);

  report::Trace& trace = result.trace ? *result.trace : result.trace.emplace();
  trace.threads = story.threads;
  trace.preemptions = static_cast<int>(std::ranges::count(story.records, true, &Event::preempts));
  const auto step_of = explain::fill_steps(schedule, diagnosis.waits, trace);
  explain::attach_sources(debug, trace);
  if (!ending.failure) return;
  report::Failure& failure = result.failure ? *result.failure : result.failure.emplace();
  failure.kind = ending.failure->name();
  failure.message =
      ending.message.empty() ? diagnosis.sentence : ending.message + diagnosis.details;
  failure.library = diagnosis.library;
  failure.suspects.clear();
  for (auto& [suspect, events] : suspicions) {
    if (!events.empty()) suspect.step = step_of[events.front()];
    trace.sources.try_emplace(suspect.file, debug.source_text(suspect.file));
    failure.suspects.push_back(std::move(suspect));
  }
  if (evidence == nullptr) return;
  failure.cure = evidence->cure;
  failure.contrast = explain::describe(*flow, contrast, [&](int event) {
    return step_of[event] ? fmt::format(" (step {})", *step_of[event] + 1) : "";
  });
  // Two accesses that nothing orders race in every schedule, which is no news.
  if (evidence->other_schedules_failing > 0 && ending.failure->kind != FailureKind::data_race) {
    failure.contrast = fmt::format("No schedule passes among the {} nearby ones that were tried.",
                                   report::grouped(evidence->other_schedules_failing));
  }
}

}  // namespace lifeguard::checker
