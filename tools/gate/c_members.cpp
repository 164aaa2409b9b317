#include "tools/gate/c_members.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "tools/gate/hints.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

// In a declaration, the name follows a type.
bool is_called_in(const std::string& code, const std::string& name) {
  const RE2 call(R"((?:[^\w\s*]|\breturn\s|\belse\s)\s*)" + RE2::QuoteMeta(name) + R"(\s*\()",
                 RE2::Latin1);
  return RE2::PartialMatch(code, call);
}

}  // namespace

std::string CMember::call(const std::string& arguments) const {
  return fmt::format("{}({}{}{})", function, handle,
                     handle.empty() || arguments.empty() ? "" : ", ", arguments);
}

std::string shared_words(const std::vector<Declaration>& functions, const std::string& type) {
  std::vector<std::string> shared = words_of(functions.front().name);
  for (const Declaration& function : functions) {
    std::erase_if(shared, [&](const std::string& word) { return !has_word(function.name, word); });
  }
  return fmt::format("{} {}", type, fmt::join(shared, " "));
}

std::vector<CMember> c_members(const std::vector<Declaration>& functions, const CHandle& handle) {
  const std::string shared = shared_words(functions, handle.type);
  std::vector<CMember> members;
  for (const Declaration& function : functions) {
    CMember found{function, function.name, ""};
    found.member.name = without_words(function.name, shared);
    if (function.result.canonical == "_Bool") found.member.result.canonical = "bool";
    if (!handle.type.empty()) {
      if (function.parameters.empty() || !handle.is_passed_as(function.parameters[0])) continue;
      found.handle = fmt::format("({}){}", function.parameters[0].type, handle.variable);
      found.member.is_query = function.parameters[0].canonical.starts_with("const ");
      found.member.parameters.erase(found.member.parameters.begin());
    }
    members.push_back(found);
  }
  return members;
}

std::vector<CMember> without_helpers(std::vector<CMember> members,
                                     const Declarations& declarations) {
  const std::string code = own_code(declarations);
  std::erase_if(members, [&](const CMember& each) { return is_called_in(code, each.function); });
  return members;
}

}  // namespace lifeguard::gate
