#include "tools/grader/call_guard.hpp"

#include <fmt/core.h>

#include <re2/re2.h>

#include <map>

#include "checker/launch/cache.hpp"

namespace lifeguard::course {

int exit_mark_for(const std::string& test) {
  constexpr int digits = 5;
  constexpr int status_bits = 8;
  return (std::stoi(checker::digest(test).substr(0, digits), nullptr, 16) + 1) << status_bits;
}

std::string mark_exits(std::string test, int mark) {
  static const RE2 call(R"((?m)((?:^|[;{})]|\belse)[ \t]*(?:std::|::)?exit[ \t]*)\(([^;\n]+)\);)",
                        RE2::Latin1);
  RE2::GlobalReplace(&test, call, fmt::format(R"(\1({} | (\2));)", mark));
  return test;
}

CallGuard make_call_guard(const std::vector<std::string>& forbidden_calls, bool may_exit,
                          const std::set<int>& exit_marks) {
  std::map<std::string, std::string> definitions;
  for (const std::string& name : forbidden_calls) {
    definitions[name] = fmt::format("FORBIDDEN({})", name);
  }
  for (const char* name : {"exit", "_exit", "_Exit", "quick_exit"}) {
    if (!may_exit) definitions[name] = fmt::format("ENDS_THE_PROGRAM({})", name);
  }
  for (const char* name : {"pthread_exit", "thrd_exit"}) definitions[name] = "";  // In the header.

  std::string is_tests_own = "0";
  for (const int mark : exit_marks) is_tests_own += fmt::format(" || (status & ~0xff) == {}", mark);
  CallGuard guard{
      .source = fmt::format(
          "/* lifeguard: show the caller */\n#define MAY_EXIT {:d}\n#define IS_TESTS_OWN(status) "
          "({})\n#include <course/harness/call_guard.h>\n",
          may_exit, is_tests_own),
      .link_flag = "-Wl"};
  for (const auto& [name, definition] : definitions) {
    guard.source += definition + '\n';
    guard.link_flag += ",--wrap=" + name;
  }
  return guard;
}

}  // namespace lifeguard::course
