#include "tools/gate/subject_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "tools/gate/build.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

using Names = std::vector<std::string>;

constexpr const char* subject_text = R"(/* lifeguard: show the caller */
#include "models/contract/shape.hpp"

{includes}
using LifeguardPool = {type};

static lifeguard::contract::OtherCall lifeguard_other_call(int number) {{
{others}  return nullptr;
}}

lifeguard::contract::Subject lifeguard::contract::subject() {{
  return Shape<::LifeguardPool, {passes_worker}>::describe({constructors})
      .submits({submits})
      .gives_futures({futures})
      .attempts({attempts})
      .has({methods})
      .has_others(lifeguard_other_call)
      .subject;
}}
)";

Names wrapped(const char* macro, Names names) {
  for (std::string& name : names) name = fmt::format("{}({})", macro, name);
  return names;
}

std::string member_list(const Names& names) {
  return fmt::format("{}", fmt::join(wrapped("LIFEGUARD_MEMBER", names), ", "));
}

void add_new(Names& names, const Names& more) {
  for (const std::string& name : more) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
}

std::string other_call_lines(const std::vector<contract::OtherUse>& others, bool passes_worker) {
  std::string lines;
  for (const contract::OtherUse& use : others) {
    lines += fmt::format(
        "  if (number == {}) return LIFEGUARD_OTHER_CALL(::LifeguardPool, {}, {}({}));{}",
        use.number, passes_worker, use.name, use.arguments, optional_line);
  }
  return lines;
}

const Declaration& declaration_of(const PoolType& pool) {
  static const Declaration unseen;
  return pool.declaration != nullptr ? *pool.declaration : unseen;
}

// A struct of settings with its size and capacity filled in. Empty if it has no field for the size.
std::string settings_argument(const Parameter& settings) {
  if (settings.is_function) return "";
  Names fields;
  bool has_size = false;
  for (const Parameter& field : settings.parts) {
    const Meaning meaning = meaning_by_name(field);
    if (meaning != Meaning::workers && meaning != Meaning::capacity) continue;
    has_size = has_size || meaning == Meaning::workers;
    const std::string value = argument_for(meaning);
    fields.push_back(field.canonical == "int"
                         ? fmt::format(".{} = {}", field.name, value)
                         : fmt::format(".{} = ({}){}", field.name, field.canonical, value));
  }
  return has_size ? fmt::format("{}{{{}}}", settings.canonical, fmt::join(fields, ", ")) : "";
}

}  // namespace

Names member_names(const PoolType& pool) {
  Names names;
  for (const Declaration& member : declaration_of(pool).members) {
    if (!member.name.starts_with("operator")) names.push_back(member.name);
  }
  return names;
}

Names constructor_arguments(const PoolType& pool) {
  Names lists;
  for (const Declaration& constructor : declaration_of(pool).constructors) {
    Names arguments;
    const std::vector<Meaning> meanings = meanings_of(constructor.parameters);
    for (std::size_t i = 0; i < meanings.size(); ++i) {
      const std::string argument = meanings[i] == Meaning::unknown
                                       ? settings_argument(constructor.parameters[i])
                                       : argument_for(meanings[i]);
      if (argument.empty()) break;
      arguments.push_back(argument);
    }
    if (!arguments.empty()) add_new(lists, {fmt::format("{}", fmt::join(arguments, ", "))});
  }
  std::ranges::stable_sort(lists, std::greater{}, [](const std::string& list) {
    // A struct may have other fields that must be set, so plain arguments are safer.
    return std::tuple(has_word(list, "workers"), list.find('{') == std::string::npos,
                      has_word(list, "capacity"));
  });
  // A lone number is not the size if the constructor calls it something else.
  if (std::ranges::count(lists, "capacity") == 0 && !pool.size_is_fixed)
    add_new(lists, {"workers"});
  lists.emplace_back("");
  return lists;
}

std::string subject_source(const PoolType& pool, const std::vector<std::filesystem::path>& includes,
                           bool passes_worker, const std::vector<contract::OtherUse>& others) {
  Names names = member_names(pool);
  // A base that is a template's parameter has members that the parser cannot list.
  add_new(names, common_names());

  Names futures = names_for(Role::submit, names);
  Names submits = plain_submits(names);
  std::ranges::stable_partition(futures, std::not_fn(gives_no_future));
  for (const Declaration& member : declaration_of(pool).members) {
    if (!takes_task(member)) continue;
    add_new(submits, {member.name});
    add_new(futures, {member.name});
  }

  add_new(submits, names_for(Role::attempt, names));

  Names methods;
  for (const Role role : {Role::start, Role::wait, Role::join, Role::shutdown, Role::resize,
                          Role::pause, Role::resume}) {
    add_new(methods, names_for(role, names));
  }

  return fmt::format(
      subject_text, fmt::arg("includes", include_lines(includes)), fmt::arg("type", pool.spelling),
      fmt::arg("passes_worker", passes_worker),
      fmt::arg("others", other_call_lines(others, passes_worker)),
      fmt::arg("constructors",
               fmt::join(wrapped("LIFEGUARD_CONSTRUCTOR", constructor_arguments(pool)), ", ")),
      fmt::arg("submits", member_list(submits) + ", LIFEGUARD_FREE_FUNCTION(post)"),
      fmt::arg("futures", member_list(futures)),
      fmt::arg("attempts", member_list(names_for(Role::attempt, names))),
      fmt::arg("methods", member_list(methods)));
}

}  // namespace lifeguard::gate
