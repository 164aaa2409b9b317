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

bool takes_nothing(const Declaration& function) {
  return std::ranges::all_of(function.parameters, &Parameter::has_default);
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

std::string without_words(const std::string& name, std::string_view words) {
  std::string rest;
  for (const std::string& word : words_of(name)) {
    if (!has_word(word, words)) rest += word + '_';
  }
  return rest;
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

bool gives_no_future(const std::string& name) {
  return has_word(name, "post detach detached silent forget");
}

std::vector<std::string> plain_submits(const std::vector<std::string>& names) {
  std::vector<std::string> submits = names_for(Role::submit, names);
  std::ranges::stable_partition(submits, gives_no_future);
  return submits;
}

bool may_submit(const std::string& name) {
  const std::string rest =
      without_words(without_words(name, batch_words), "try for until timed timeout");
  return rank(Role::submit, rest) &&
         !has_word(name, "main ui repeat repeating recurring interval idle exit when if unique");
}

bool is_timed_wait(const std::string& name) {
  return rank(Role::wait, without_words(name, "try timed timeout with duration ms")).has_value();
}

bool is_plain_query(const Declaration& function) {
  const std::string& name = function.name;
  const bool answers = function.result.is_integer || function.result.canonical == "bool";
  const bool asks = has_word(name, "size empty full count length busy idle pending active num is");
  return answers && takes_nothing(function) && (function.is_query || asks) &&
         !has_word(name,
                   "wait join pop take steal run try clear reset next and set lock unsafe nolock "
                   "unlocked locked");
}

bool clears(const Declaration& function) {
  constexpr std::string_view verbs = "clear purge cancel discard drop";
  return takes_nothing(function) && has_word(function.name, verbs) &&
         without_words(without_words(function.name, verbs),
                       "all pending queue queued task tasks job jobs work items")
             .empty();
}

bool holds_several(const Parameter& parameter) {
  const std::string outermost = parameter.canonical.substr(0, parameter.canonical.find('<'));
  return outermost != parameter.canonical && has_word(outermost, "vector deque list span");
}

std::string short_time_for(const Parameter& parameter) {
  const std::string type = parameter.canonical.substr(0, parameter.canonical.find('<'));
  if (type.ends_with("time_point")) {
    const char* clock = has_word(parameter.canonical, "system") ? "system" : "steady";
    return std::string("std::chrono::") + clock + "_clock::now() + std::chrono::milliseconds(1)";
  }
  if (type.ends_with("duration")) return "std::chrono::milliseconds(1)";
  return parameter.is_integer && has_word(parameter.name, "timeout ms millis msec") ? "1" : "";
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
