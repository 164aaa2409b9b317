#include "tools/gate/other_uses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/contract/c_other_call.h"
#include "tools/gate/c_functions.hpp"
#include "tools/gate/comments.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

using contract::OtherUse;
using Kind = OtherUse::Kind;
using Uses = std::vector<OtherUse>;

constexpr const char* c_other_call_form = R"(
#include "models/contract/c_other_call.h"

int lifeguard_pool_other_call(void* {}, int number, void (*run)(void*), void* argument) {{
{}  return 0;
}}
)";

struct Argument {
  std::string code;
  std::string words;
};
using Choices = std::vector<Argument>;

// An enumeration has only its own values, and a number may index two levels.
Choices priorities(const Parameter& parameter, bool in_c) {
  if (!has_word(parameter.name + " " + parameter.type, "priority prio pri urgent")) return {};
  if (parameter.is_integer || parameter.canonical == "bool") return {{"0", "0"}, {"1", "1"}};
  Choices levels;
  for (const std::string& level : parameter.enumerators) {
    if (!has_word(level, "count num max size last end levels invalid total n"))
      levels.push_back({in_c ? level : parameter.canonical + "::" + level, level});
  }
  constexpr int most_levels = 3;
  if (levels.size() > most_levels)
    levels = {levels.front(), levels[levels.size() / 2], levels.back()};
  return levels;
}

bool is_one_task(const Parameter& parameter) {
  return is_task(parameter) && !parameter.is_function && !holds_several(parameter);
}

// A function of one pointer, and that pointer.
bool is_c_task(const Parameter& parameter, const Parameter* next) {
  return parameter.is_function && parameter.parts.size() == 1 && next != nullptr &&
         parameter.parts[0].canonical == "void *" && next->canonical == "void *";
}

// What to pass as each parameter, up to the first that has a default and no evident use.
std::vector<Choices> arguments_for(const Declaration& function, Kind kind, bool in_c) {
  const std::vector<Parameter>& parameters = function.parameters;
  std::vector<Choices> arguments;
  bool needs_tasks = kind == Kind::submit || kind == Kind::batch;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const Parameter* next = i + 1 < parameters.size() ? &parameters[i + 1] : nullptr;
    if (const std::string time = short_time_for(parameter); !time.empty()) {
      arguments.push_back({{time, "a timeout"}});
    } else if (Choices levels = priorities(parameter, in_c); !levels.empty()) {
      arguments.push_back(std::move(levels));
    } else if (in_c) {
      if (!std::exchange(needs_tasks, false) || kind == Kind::batch || !is_c_task(parameter, next))
        return {};
      arguments.push_back({{as_task_function(parameter, "run") + ", argument", "task"}});
      ++i;
    } else if (needs_tasks && kind == Kind::batch && !parameter.is_integer) {
      const bool is_pair = next != nullptr && next->type == parameter.type;
      arguments.push_back({{is_pair ? "given.batch().begin(), given.batch().end()"
                            : parameter.type.ends_with("&&") ? "std::move(given.batch())"
                                                             : "given.batch()",
                            "tasks"}});
      i += is_pair ? 1 : 0;
      needs_tasks = false;
    } else if (needs_tasks && is_one_task(parameter)) {
      arguments.push_back({{"given.task()", "task"}});
      if (next != nullptr && next->type.ends_with("..."))
        arguments.back().push_back(
            {"given.task_with_argument(), given.argument()", "task, argument"});
      needs_tasks = false;
    } else if (parameter.has_default) {
      break;
    } else {
      return {};
    }
  }
  return needs_tasks ? std::vector<Choices>() : arguments;
}

bool may_fail(const Declaration& function) {
  return has_word(function.name, "try for until timed timeout");
}

// One use for each choice of each argument, with the first choice of the others.
void add_uses(const Declaration& function, Kind kind, const std::vector<Choices>& arguments,
              Uses& uses) {
  for (std::size_t varied = 0; varied < arguments.size(); ++varied) {
    for (const Argument& choice : arguments[varied]) {
      std::vector<std::string> code;
      std::vector<std::string> words;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        code.push_back((i == varied ? choice : arguments[i].front()).code);
        words.push_back((i == varied ? choice : arguments[i].front()).words);
      }
      const OtherUse use{kind,
                         function.name,
                         fmt::format("{}", fmt::join(code, ", ")),
                         fmt::format("{}({})", function.name, fmt::join(words, ", ")),
                         static_cast<int>(uses.size()),
                         false,
                         may_fail(function) && function.result.canonical == "bool"};
      if (std::ranges::count(uses, use.words, &OtherUse::words) == 0) uses.push_back(use);
    }
  }
}

// A number that comes back from a call that may fail could mean anything.
bool has_unclear_status(const Declaration& function) {
  return may_fail(function) && (function.result.is_integer || !function.result.enumerators.empty());
}

void add_submits(const Declaration& function, bool in_c, Uses& uses) {
  if (!may_submit(function.name) || has_unclear_status(function)) return;
  const bool is_batch = has_word(function.name, batch_words) ||
                        std::ranges::any_of(function.parameters, holds_several);
  // Without such a name, a time is a delay or a period.
  const bool has_time = std::ranges::any_of(function.parameters, [](const Parameter& parameter) {
    return !short_time_for(parameter).empty();
  });
  if (has_time && !may_fail(function)) return;
  const Kind kind = is_batch ? Kind::batch : Kind::submit;
  add_uses(function, kind, arguments_for(function, kind, in_c), uses);
}

void add_uses_of(const Declaration& function, bool in_c, Uses& uses) {
  if (function.name.starts_with("operator") || warns_against_threads(function.comment)) return;
  if (is_plain_query(function)) {
    add_uses(function, Kind::query, {{{}}}, uses);
  } else if (clears(function)) {
    add_uses(function, Kind::clear, {{{}}}, uses);
  } else if (is_timed_wait(function.name) && function.result.canonical == "bool") {
    add_uses(function, Kind::timed_wait, arguments_for(function, Kind::timed_wait, in_c), uses);
  } else {
    add_submits(function, in_c, uses);
  }
}

// Every submit is likely to keep its tasks in the same way, so one is given the unusual ones.
void add_unusual_tasks(const Declaration& pool, Uses& uses) {
  std::vector<std::string> names;
  for (const OtherUse& use : uses) {
    if (use.kind == Kind::submit) names.push_back(use.name);
  }
  const std::vector<std::string> submits = plain_submits(names);
  for (const Declaration& function : pool.members) {
    if (submits.empty() || function.name != submits.front()) continue;
    std::vector<Choices> arguments = arguments_for(function, Kind::submit, false);
    for (Choices& choices : arguments) {
      choices.resize(1);
      if (choices[0].words != "task") continue;
      choices = {{"given.owning_task()", "a task that owns memory"},
                 {"given.large_task()", "a task of over 200 bytes"},
                 {"given.aligned_task()", "an over-aligned task"}};
    }
    add_uses(function, Kind::submit, arguments, uses);
  }
}

}  // namespace

std::vector<OtherUse> other_uses_of(const Declaration& pool) {
  Uses uses;
  for (const Declaration& function : pool.members) add_uses_of(function, false, uses);
  add_unusual_tasks(pool, uses);
  return uses;
}

COtherUses other_uses_of(const std::vector<CMember>& functions, const std::string& handle) {
  COtherUses found;
  std::string cases;
  for (const CMember& function : functions) {
    Uses uses;
    add_uses_of(function.member, true, uses);
    for (OtherUse use : uses) {
      if (found.uses.size() == lifeguard_most_other_calls) break;
      use.words.replace(0, use.name.size(), function.function);
      use.name = function.function;
      use.number = static_cast<int>(found.uses.size());
      const bool answers = function.member.result.canonical == "bool";
      cases += fmt::format("  if (number == {}) return {}{};\n", use.number,
                           function.call(use.arguments), answers ? "" : ", 1");
      found.uses.push_back(use);
    }
  }
  found.definition = fmt::format(c_other_call_form, handle, cases);
  return found;
}

std::string usual_priority(const Parameter& parameter) {
  const Choices levels = priorities(parameter, true);
  return levels.empty() ? "" : levels.front().code;
}

}  // namespace lifeguard::gate
