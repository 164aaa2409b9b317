#include "tools/gate/queue_other_calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/gate/comments.hpp"
#include "tools/gate/queue_vocabulary.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

std::string named(const Declaration& function, const std::string& arguments) {
  return fmt::format(R"(LIFEGUARD_CALL("{0}", pool.{0}({1})))", function.name, arguments);
}

// Empty unless its last parameter is a time.
std::string timeout_of(const Declaration& function) {
  return function.parameters.empty() ? "" : short_time_for(function.parameters.back());
}

std::string query_role(const std::string& name) {
  if (has_word(name, "approx approximate guess estimate was max total")) return "query";
  return has_word(name, "empty") ? "empty" : has_word(name, "size count length") ? "size" : "query";
}

// The arguments of a call that moves several items. Empty if it needs none.
std::string batch_arguments(const Declaration& function, bool pushes) {
  const std::vector<Parameter>& parameters = function.parameters;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const bool is_whole = holds_several(parameter) || parameter.type.ends_with('&');
    if (const std::string time = short_time_for(parameter); !time.empty()) {
      arguments.push_back(time);
    } else if (parameter.is_integer) {
      arguments.emplace_back("batch.count");
    } else if (is_whole || (pushes && parameters.size() == 1)) {
      arguments.emplace_back(parameter.type.ends_with("&&") && pushes ? "std::move(batch.items)"
                                                                      : "batch.items");
    } else if (pushes) {
      arguments.emplace_back(i == 0 ? "batch.items.data()" : "batch.items.data() + batch.count");
    } else {
      arguments.emplace_back(parameter.type.ends_with('*') ? "batch.slots()"
                                                           : "std::back_inserter(batch.items)");
    }
  }
  return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string batch_call(const Declaration& function) {
  const std::string words = fmt::format("{} n items into to up", batch_words);
  const std::string role =
      has_word(function.name, "drain") ? "pop" : queue_role(function.name, words);
  const bool is_batch = has_word(function.name, fmt::format("{} n drain", batch_words)) ||
                        std::ranges::any_of(function.parameters, holds_several);
  if (!is_batch || (role != "push" && role != "pop")) return "";
  return fmt::format(R"(moves_many<{}>(LIFEGUARD_BATCH({}, {})))", role == "push", function.name,
                     batch_arguments(function, role == "push"));
}

// Of a push's or a pop's overloads, the scenarios use one that takes no time, if there is one.
std::string single_call(const Declaration& function, const Declaration& queue) {
  const std::string role = queue_role(function.name, "until");
  if (role != "push" && role != "pop") return "";
  const std::string timeout = timeout_of(function);
  const bool has_untimed_twin = std::ranges::any_of(queue.members, [&](const Declaration& other) {
    return other.name == function.name && timeout_of(other).empty();
  });
  const bool is_left_out = is_spare_emplace(function, queue) || queue_role(function.name).empty() ||
                           (!timeout.empty() && has_untimed_twin);
  if (!is_left_out) return "";
  const std::string call = named(function, "std::forward<decltype(arguments)>(arguments)..." +
                                               (timeout.empty() ? "" : ", " + timeout));
  return fmt::format(R"({}("other-{}", {}))", role == "push" ? "pushes" : "pops", role, call);
}

std::string call_of(const Declaration& function, const Declaration& queue) {
  if (function.name.starts_with("operator") || warns_against_threads(function.comment)) return "";
  if (const std::string role = asking_role(function); !role.empty())
    return fmt::format(R"(asks("{}", {}))", role, named(function, ""));
  const std::string batch = batch_call(function);
  return batch.empty() ? single_call(function, queue) : batch;
}

}  // namespace

std::string asking_role(const Declaration& function) {
  if (!queue_role(function.name).empty() || warns_against_threads(function.comment)) return "";
  return clears(function) ? "clear" : is_plain_query(function) ? query_role(function.name) : "";
}

std::vector<std::string> other_queue_calls(const Declaration& queue) {
  std::vector<std::string> calls;
  for (const Declaration& function : queue.members) {
    const std::string call = call_of(function, queue);
    if (!call.empty() && std::ranges::count(calls, call) == 0) calls.push_back(call);
  }
  return calls;
}

bool is_spare_emplace(const Declaration& function, const Declaration& queue) {
  return has_word(function.name, "emplace") &&
         std::ranges::any_of(queue.members, [](const Declaration& member) {
           return queue_role(member.name) == "push" && !has_word(member.name, "emplace");
         });
}

}  // namespace lifeguard::gate
