#include "checker/explain/story.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "checker/explain/thread_names.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

struct Phrase {
  Action action;
  const char* name;
  const char* pattern;  // Takes the object, the other thread and the event's own text.
};

constexpr std::array phrases{
    Phrase{Action::read, "read", "read {0}"},
    Phrase{Action::write, "write", "write {0}"},
    Phrase{Action::update, "update", "update {0}"},
    Phrase{Action::cas_failed, "cas_failed", "CAS fails on {0}"},
    Phrase{Action::fence, "fence", "fence"},
    Phrase{Action::lock, "lock", "lock {0}"},
    Phrase{Action::lock_shared, "lock_shared", "lock_shared {0}"},
    Phrase{Action::lock_failed, "lock_failed", "fail to lock {0}"},
    Phrase{Action::unlock, "unlock", "unlock {0}"},
    Phrase{Action::wait, "wait", "wait on {0}"},
    Phrase{Action::woken, "woken", "woken by {1}"},
    Phrase{Action::timeout, "timeout", "time out on {0}"},
    Phrase{Action::notify_one, "notify_one", "notify_one {0} -> {1}"},
    Phrase{Action::notify_all, "notify_all", "notify_all {0} -> {1}"},
    Phrase{Action::sem_post, "sem_post", "sem_post {0}"},
    Phrase{Action::sem_wait, "sem_wait", "sem_wait {0}"},
    Phrase{Action::sem_wait_failed, "lock_failed", "find {0} at zero and give up"},
    Phrase{Action::await, "await", "wait in {2}"},
    Phrase{Action::spawn, "spawn", "start {1}"},
    Phrase{Action::join, "join", "join {1}"},
    Phrase{Action::detach, "detach", "detach {1}"},
    Phrase{Action::exit, "exit", "end"},
    Phrase{Action::yield, "yield", "yield"},
    Phrase{Action::sleep, "sleep", "sleep"},
    Phrase{Action::allocate, "allocate", "allocate {0}"},
    Phrase{Action::free, "free", "free {0}"},
    Phrase{Action::end_life, "end_life", "{0} goes out of scope"},
    Phrase{Action::raise, "raise", "throw {2}"},
    Phrase{Action::note, "note", "{2}"},
    Phrase{Action::name, "name", "{2}"},
    Phrase{Action::label, "note", "make the table of {2}"},
    Phrase{Action::fail, "fail", "{2}"},
};

// "CorruptImage" for "app::io::CorruptImage". The standard's names stay whole.
std::string unqualified(const std::string& type) {
  const auto scope = type.substr(0, type.find('<')).rfind("::");
  return type.starts_with("std::") || scope == std::string::npos ? type : type.substr(scope + 2);
}

std::string duration_text(std::uint64_t nanoseconds) {
  auto amount = static_cast<double>(nanoseconds);
  for (const char* unit : {"ns", "us", "ms"}) {
    if (amount < 1000) return fmt::format("{:g} {}", amount, unit);
    amount /= 1000;
  }
  return fmt::format("{:g} s", amount);
}

// Sets the step's value, and returns the words that show it.
std::string show_value(const Names& names, const Record& record, const Type* type,
                       report::Step& step) {
  const auto spell = [&](std::uint64_t bits, Place target) {
    const std::string text = names.value(bits, record.size, type, target);
    const bool circular = target.object != nullptr && target.object->heap && text == step.object;
    return circular ? names.pointer_type(*target.object) : text;
  };
  step.value = spell(record.value, record.value_target);
  if (step.value.empty()) return "";
  if (record.action == Action::read) return " -> " + step.value;
  if (record.action == Action::write) return " = " + step.value;
  if (record.action == Action::cas_failed) return ": it is " + step.value;
  const std::string before = step.value;
  step.value = spell(record.stored, record.stored_target);
  return fmt::format(" from {} to {}", before, step.value.empty() ? "a new value" : step.value);
}

// "tasks.push_back()" for a container, and "write result in set_value()" for the rest.
void show_library_call(const Record& record, std::string_view object, report::Step& step) {
  const std::string_view call = record.site.library_call;
  if (call.empty() || call.starts_with('_') || call.starts_with("~_") || record.notifies()) return;
  step.call = call.substr(0, call.find("()"));
  const bool builds_it = call.starts_with('~') || std::isupper(call[0]) != 0 || call == "vector" ||
                         call == "deque" || call == "queue" || call == "stack";
  if (record.items) step.value = report::counted(*record.items, "item");
  if (!record.items || builds_it) {
    step.text += fmt::format(" in {}()", step.call);
    return;
  }
  step.text = fmt::format("{}.{}()", object, step.call);
  if (call == "empty") step.text += *record.items == 0 ? " -> true" : " -> false";
  if (call == "size") step.text += fmt::format(" -> {}", *record.items);
}

}  // namespace

Story::Story(const History& told)
    : history(told),
      records(history.records()),
      names(history),
      threads(name_threads(history, names)) {
  names.tell_namesakes_apart(history.objects().all(), threads);
  std::set<std::tuple<const Object*, std::size_t, std::size_t>> seen;
  for (const Record& record : records) {
    if (seen.emplace(record.place.object, record.place.offset, record.size).second)
      short_names.add(object_of(record).text);
  }
}

Spelling Story::object_of(const Record& record) const {
  const Object* object = record.place.object;
  if (record.address == 0 || record.action == Action::spawn) return {};
  if (object != nullptr && (record.action == Action::allocate || record.action == Action::free)) {
    return {.text = names.of(*object), .internal = object->standard};
  }
  const bool static_guard = object == nullptr && record.size == 1 && record.order != Order::plain;
  const bool is_librarys = object != nullptr && !object->heap &&
                           (object->standard || object->name.starts_with("__libc_"));
  if (static_guard || is_librarys) {
    return {.text = std::string(library_state), .internal = true};
  }
  Spelling spelling =
      names.of(record.place, record.accesses() && !record.destroys ? record.size : 0);
  if (object == nullptr && !record.text.empty()) spelling.text = record.text;
  if (object == nullptr) spelling.internal = !record.site.library_call.empty();
  spelling.internal |= record.site.source == nullptr && record.accesses();
  return spelling;
}

report::Step Story::step_for(const Record& record) const {
  const Phrase& phrase = *std::ranges::find(phrases, record.action, &Phrase::action);
  const Spelling object = object_of(record);
  std::string other = record.other == none ? "nobody" : threads.at(record.other);
  if (record.action == Action::notify_all) {
    other = record.value == 0 ? "nobody" : report::counted(record.value, "thread");
  }
  report::Step step;
  step.thread = record.thread;
  step.action = phrase.name;
  step.object = object.text;
  step.member_of = object.member_of;
  step.order = checker::name_of(record.order);
  step.stale = record.stale;
  step.preempts = record.preempts;
  if (record.site.source != nullptr) step.source = *record.site.source;
  step.text = fmt::format(fmt::runtime(phrase.pattern), short_names.of(object.text), other,
                          record.action == Action::raise ? unqualified(record.text) : record.text);
  if (record.action == Action::woken && record.other == none)
    step.text = record.spurious ? "wake spuriously" : "wake up";
  if (record.action == Action::sleep) step.text += ' ' + duration_text(record.value);
  if (record.destroys) {
    step.text = fmt::format("destroy {}", short_names.of(object.text));
    return step;
  }
  step.blocked = record.blocked && record.action != Action::read;
  if (step.blocked) step.text += " (blocks)";

  const bool hidden_wait =
      record.action == Action::wait && !record.site.library_call.starts_with("wait");
  if (object.internal || hidden_wait) {
    show_library_call(record, short_names.of(object.text), step);
    return step;
  }
  if (record.accesses() && !record.blocked)
    step.text += show_value(names, record, object.type, step);
  if (record.order != Order::plain && (record.order != Order::seq_cst || !record.accesses())) {
    step.text += fmt::format(" ({})", step.order);
  }
  return step;
}

}  // namespace lifeguard::explain
