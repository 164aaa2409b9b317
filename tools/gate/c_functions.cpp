#include "tools/gate/c_functions.hpp"

#include <algorithm>
#include <functional>

namespace lifeguard::gate {

std::vector<Declaration> c_functions(const Declarations& declarations) {
  std::vector<Declaration> functions;
  for (const Declaration& declared : declarations.all) {
    if (declared.kind != Declaration::Kind::function || !declared.scope.empty()) continue;
    const auto known = std::ranges::find(functions, declared.name, &Declaration::name);
    if (known == functions.end()) {
      functions.push_back(declared);
      continue;
    }
    known->is_definition = known->is_definition || declared.is_definition;
    if (known->parameters.size() != declared.parameters.size()) continue;
    for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
      if (known->parameters[i].name.empty())
        known->parameters[i].name = declared.parameters[i].name;
    }
  }
  std::erase_if(functions, [](const Declaration& function) {
    return function.name == "lifeguard_unused_main";
  });
  const bool defines_any = std::ranges::any_of(functions, [](const Declaration& function) {
    return function.is_definition && function.is_public;
  });
  if (defines_any) std::erase_if(functions, std::not_fn(&Declaration::is_definition));
  return functions;
}

std::string unused_name(const Declarations& declarations, std::string name) {
  while (std::ranges::count(declarations.all, name, &Declaration::name) != 0)
    name.insert(0, "the_");
  return name;
}

std::string as_task_function(const Parameter& task, const std::string& function) {
  const bool is_pointer = task.canonical.find("(*") != std::string::npos;
  return "(" + (is_pointer ? task.type : "__typeof__(" + task.type + ")*") + ")" + function;
}

std::string plain_type(const Parameter& parameter) {
  constexpr std::string_view qualifier = "const ";
  const std::string& type = parameter.canonical;
  return type.starts_with(qualifier) ? type.substr(qualifier.size()) : type;
}

}  // namespace lifeguard::gate
