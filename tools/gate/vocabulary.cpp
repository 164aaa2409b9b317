#include "tools/gate/vocabulary.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <tuple>

namespace lifeguard::gate {
namespace {

constexpr std::string_view submit_verbs =
    "submit enqueue post push schedule async add detach commit spawn queue put emplace append "
    "insert assign offer send defer execute exec dispatch launch run do";

// These make a submit something else: a loop, a timer, a hook, or one that waits.
constexpr std::string_view not_one_task =
    "bulk batch loop blocks sequence range many all each n after at delay delayed timer periodic "
    "every for until timeout wait sync handler callback hook listener observer thread threads "
    "worker workers init cleanup set get on pending";

// These change nothing in "wait_for_all_tasks" or "stop_pool".
constexpr std::string_view fillers =
    "all for until till task tasks job jobs work idle done finish finished complete completed "
    "completion pool to be nothing in flight pending the and up down graceful gracefully";

struct Phrase {
  std::string_view verbs;  // Likeliest first.
  std::string_view other_words;
};

Phrase phrase_for(Role role) {
  switch (role) {
    case Role::start:
      return {
          "start init initialize initialise startup launch create new spawn open begin run restart",
          "thread threads workers"};
    case Role::wait:
      return {"wait await waitall sync synchronize barrier quiesce block", ""};
    case Role::join:
      return {"join drain flush finish termination threads workers", "wait await"};
    case Role::shutdown:
      return {"shutdown shut close stop terminate quit end destroy dispose deinit finalize cleanup",
              "thread threads workers wait join drain"};
    case Role::destroy:
      return {"destroy free delete dispose deinit fini finalize cleanup release", "thread"};
    case Role::resize:
      return {"resize size count num reset threads workers concurrency parallelism",
              "set thread threads worker workers of number max maximum"};
    case Role::pause:
      return {"pause suspend", "thread threads workers"};
    default:
      return {"resume unpause unsuspend continue", "thread threads workers"};
  }
}

std::optional<int> first_among(const std::vector<std::string>& words, std::string_view choices) {
  const std::vector<std::string> listed = words_of(choices);
  const auto found = std::ranges::find_first_of(listed, words);
  if (found == listed.end()) return std::nullopt;
  return static_cast<int>(found - listed.begin());
}

std::optional<int> rank(Role role, const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  if (role == Role::submit || role == Role::attempt) {
    if (has_word(name, not_one_task) || has_word(name, "try") != (role == Role::attempt)) return {};
    return first_among(words, submit_verbs);
  }
  const Phrase phrase = phrase_for(role);
  const auto fits = [&](const std::string& word) {
    return has_word(word, phrase.verbs) || has_word(word, phrase.other_words) ||
           has_word(word, fillers);
  };
  if (!std::ranges::all_of(words, fits)) return {};
  // Without these verbs, "size" and "threads" are getters.
  if (role == Role::resize && !has_word(name, "resize reset set")) return {};
  if (has_word(name, "max maximum") &&
      !has_word(name, "thread threads worker workers pool concurrency parallelism"))
    return {};
  if (role == Role::join && !has_word(name, "join drain flush finish wait await")) return {};
  return first_among(words, phrase.verbs);
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  bool after_lower = false;
  for (const unsigned char letter : name) {
    const bool begins_word =
        std::isalnum(letter) == 0 || (after_lower && std::isupper(letter) != 0);
    if (begins_word && !words.back().empty()) words.emplace_back();
    if (std::isalnum(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
    after_lower = std::islower(letter) != 0;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word(std::string_view name, std::string_view words) {
  return first_among(words_of(name), words).has_value();
}

std::vector<std::string> names_for(Role role, std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  // Beside a minimum, a maximum is not the number of workers.
  const bool has_minimum = std::ranges::any_of(
      names, [](const std::string& name) { return has_word(name, "min minimum core"); });
  std::erase_if(names, [&](const std::string& name) {
    return !rank(role, name) ||
           (role == Role::resize && has_minimum && has_word(name, "max maximum"));
  });
  std::ranges::stable_sort(names, {}, [role](const std::string& name) {
    return std::tuple(rank(role, name), name.size());
  });
  return names;
}

std::vector<std::string> common_names() {
  return {"submit",         "Submit",     "submit_task", "detach_task", "enqueue",
          "post",           "push",       "schedule",    "Schedule",    "add",
          "async",          "try_submit", "try_post",    "init",        "start",
          "Start",          "wait",       "Wait",        "wait_all",    "wait_for_all",
          "wait_for_tasks", "wait_idle",  "shutdown",    "Shutdown",    "stop",
          "Stop",           "join"};
}

Meaning meaning_by_name(const Parameter& parameter) {
  const std::string& name = parameter.name;
  if (has_word(parameter.type, "string char") && has_word(name, "name label prefix")) {
    return Meaning::name;
  }
  if (has_word(parameter.type, "seconds milliseconds microseconds nanoseconds duration")) {
    return Meaning::timeout;
  }
  if (!parameter.is_integer || has_word(name, "stack ms timeout spin flags priority")) {
    return Meaning::unknown;
  }
  if (has_word(name, "threads workers")) return Meaning::workers;
  if (has_word(name,
               "queue queued q qsize capacity cap bound backlog pending task tasks job jobs "
               "slots buffer ring depth")) {
    return Meaning::capacity;
  }
  const bool counts_workers = has_word(name,
                                       "thread nthreads thr worker nworkers concurrency cores core "
                                       "parallelism pool min");
  return counts_workers ? Meaning::workers : Meaning::unknown;
}

std::vector<Meaning> meanings_of(const std::vector<Parameter>& parameters) {
  std::vector<Meaning> meanings(parameters.size());
  std::ranges::transform(parameters, meanings.begin(), meaning_by_name);
  // Names such as n, size and max mean the workers first, and the queue after that.
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (meanings[i] != Meaning::unknown || !parameter.is_integer) continue;
    const bool after_minimum = i > 0 && has_word(parameters[i - 1].name, "min core");
    if (std::ranges::count(meanings, Meaning::workers) == 0 ||
        (after_minimum && has_word(parameter.name, "max maximum"))) {
      meanings[i] = Meaning::workers;
    } else if (has_word(parameter.name, "limit size") && !has_word(parameter.name, "stack")) {
      meanings[i] = Meaning::capacity;
    }
  }
  return meanings;
}

std::string argument_for(Meaning meaning) {
  if (meaning == Meaning::name) return "\"pool\"";
  if (meaning == Meaning::timeout) return "std::chrono::seconds(1)";
  return meaning == Meaning::workers ? "workers" : "capacity";
}

bool is_task(const Parameter& parameter) {
  return parameter.is_callable ||
         has_word(parameter.type, "function task job callable func fn f work runnable");
}

bool takes_task(const Declaration& member) {
  return member.parameters.size() == 1 && !member.name.starts_with("operator") &&
         has_word(member.parameters[0].type, "function task job callable func fn f work") &&
         !has_word(member.name, "set on register handler callback hook try wait");
}

}  // namespace lifeguard::gate
